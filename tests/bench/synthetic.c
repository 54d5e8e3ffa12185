/* The benchmark's synthetic jobs: synthetic JOB COUNT [DEPTH] */
#include "testing.h"

#include <string.h>
#include <unistd.h>

typedef struct Node {
    struct Node *left, *right;
} Node;

Node *root;
static unsigned long long state = 1;

static size_t pick(size_t count)
{
    state = state * 6364136223846793005U + 1442695040888963407U;
    return (size_t)(state >> 33) % count;
}

OPAQUE static void churn(long count, long depth)
{
    static void *ring[256];

    if (depth > 1)
        churn(count, depth - 1);
    for (long i = 0; depth == 1 && i < count; i++) {
        free(ring[i % 256]);
        ring[i % 256] = malloc(16 + (i * 8 & 127));
    }
    AFTERWARDS();
}

/* Each of the last ten levels calls the next from one of two places, as the path's bits say. */
OPAQUE static void go_down(long depth, size_t path)
{
    static void *ring[256];
    static long turn;

    for (int i = 0; depth == 1 && i < 4; i++, turn++) {
        free(ring[turn % 256]);
        ring[turn % 256] = malloc(64); /* With many sizes too, heaptrack 1.4 runs out of memory. */
    }
    if (depth > 1 && path >> (depth - 2) & 1) {
        go_down(depth - 1, path);
        USE(path);
    } else if (depth > 1) {
        go_down(depth - 1, path);
    }
    AFTERWARDS();
}

/* Unlike churn, it goes all the way down again for every four allocations. */
OPAQUE static void change_paths(long count, long depth)
{
    for (long i = 0; i < count; i += 4)
        go_down(depth, pick(1024));
}

OPAQUE static long fibonacci(long n)
{
    long sum = n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);

    AFTERWARDS();
    return sum;
}

/* A list or a tree has one pointer for each block, and a graph has a second, to any block. */
OPAQUE static void keep(long count, const char *shape)
{
    int is_list = strcmp(shape, "list") == 0;
    int is_tree = strcmp(shape, "tree") == 0;
    Node **all = is_list ? NULL : malloc(count * sizeof(Node *));

    for (long i = 0; i < count; i++) {
        Node *node = calloc(1, sizeof *node + 8);

        if (all && is_tree && i > 0) {
            *(i % 2 ? &all[(i - 1) / 2]->left : &all[(i - 1) / 2]->right) = node;
        } else {
            node->left = root;
            node->right = all && i > 0 ? all[pick(i)] : NULL;
            root = node;
        }
        if (all)
            all[i] = node;
    }
    free(all);
}

/* Each path through the recursion is a context of its own, with two calls for each level. */
OPAQUE static void branch(long count)
{
    if (count <= 1) {
        void *block = malloc(16);

        USE(block);
        free(block);
        return;
    }
    branch(count / 2);
    USE(count);
    branch(count - count / 2);
    AFTERWARDS();
}

/* The program ends with all the frames in place, and each holds a block. */
OPAQUE static void descend(long frames)
{
    void *volatile block = malloc(16);

    if (frames == 0)
        exit(0);
    if (frames > 0)
        descend(frames - 1);
    USE(block);
}

static void fill(size_t bytes, size_t size)
{
    for (size_t live = 0; live < bytes; live += size) {
        Node *node = malloc(size);

        REQUIRE(node);
        node->left = root;
        root = node;
    }
}

static void empty(void)
{
    for (Node *next; root; root = next) {
        next = root->left;
        free(root);
    }
}

/* 64 MB are live in each phase, in blocks of one size. With no reuse, 100 phases need 6 GB. */
OPAQUE static void change_sizes(long phases)
{
    for (long phase = 0; phase < phases; phase++) {
        fill(64 << 20, 100 + phase * phase * 7);
        empty();
    }
}

static long resident_megabytes(void)
{
    char line[200];
    FILE *file = fopen("/proc/self/statm", "r");

    REQUIRE(file && fgets(line, sizeof line, file));
    fclose(file);
    return strtol(strchr(line, ' '), NULL, 10) * sysconf(_SC_PAGESIZE) / 1000000;
}

OPAQUE static void release(long megabytes)
{
    long before = resident_megabytes();

    fill(megabytes * 1000000, 200);
    empty();
    printf("%ld\n", resident_megabytes() - before);
}

/* A small block after each step keeps the large one from simply growing at the end of the heap. */
OPAQUE static void grow(long steps)
{
    char *block = NULL;
    long moves = 0;

    for (long step = 1; step <= steps; step++) {
        size_t before = (size_t)block;

        block = realloc(block, step * 4096);
        block[step * 4096 - 1] = 1;
        moves += (size_t)block != before;
        ALLOCATE(1000);
    }
    printf("%ld\n", moves);
    free(block);
}

int main(int count, char **arguments)
{
    REQUIRE(count >= 3);
    const char *job = arguments[1];
    long number = strtol(arguments[2], NULL, 10);

    if (strcmp(job, "churn") == 0)
        churn(number, strtol(arguments[3], NULL, 10));
    else if (strcmp(job, "paths") == 0)
        change_paths(number, strtol(arguments[3], NULL, 10));
    else if (strcmp(job, "calls") == 0)
        USE(fibonacci(number));
    else if (strcmp(job, "contexts") == 0)
        branch(number);
    else if (strcmp(job, "deep") == 0)
        descend(number);
    else if (strcmp(job, "sizes") == 0)
        change_sizes(number);
    else if (strcmp(job, "release") == 0)
        release(number);
    else if (strcmp(job, "grow") == 0)
        grow(number);
    else
        keep(number, job);
    return 0;
}
