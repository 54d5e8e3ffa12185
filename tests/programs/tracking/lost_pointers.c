/* Loses blocks in every way that --track=pointers tells apart. Each way has a size of its own. The
 * tag is on the line to blame, and the same blocks are also freed rightly, on other rounds. */
#define _GNU_SOURCE
#include "testing.h"
#include <fcntl.h>
#include <pthread.h>
#include <setjmp.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { ROUNDS = 10, PAGE = 4096 }; /* Every other round makes the mistakes. */

struct holder {
    long number;
    char *text;
    long rest[30];
};

struct node {
    struct node *next, *previous;
};

struct holder global;
volatile size_t holder_bytes = sizeof(struct holder);
volatile long total;
static jmp_buf way_out;
static __thread char *volatile own_text;

OPAQUE static char *make(size_t size)
{
    char *text = calloc(1, size);

    REQUIRE(text);
    return text;
}

OPAQUE static void release(void *block)
{
    free(block);
    total++;
}

OPAQUE static void look_at(const char *text)
{
    total += text[0];
}

OPAQUE static void fill(struct holder *holder, size_t size)
{
    holder->text = make(size);
}

OPAQUE static void empty(struct holder *holder, int forgets)
{
    if (!forgets)
        release(holder->text);
}

OPAQUE static void assign(struct holder *holder)
{
    holder->text = NULL; /* @assign */
}

OPAQUE static void clear(struct holder *holder)
{
    memset(holder, 0, holder_bytes); /* @clear */
}

OPAQUE static void copy_over(struct holder *holder)
{
    static const struct holder blank = {.number = 1};

    memcpy(holder, &blank, holder_bytes); /* @copy_over */
    AFTERWARDS();
}

OPAQUE static void store_vector(struct holder *holder)
{
    typedef long Pair __attribute__((vector_size(2 * sizeof(long)), aligned(sizeof(long))));

    *(volatile Pair *)holder = (Pair){total, 0}; /* @store_vector */
}

OPAQUE static void exchange(struct holder *holder)
{
    __atomic_exchange_n(&holder->text, NULL, __ATOMIC_SEQ_CST); /* @exchange */
}

OPAQUE static void read_over(struct holder *holder)
{
    int zeros = open("/dev/zero", O_RDONLY);

    REQUIRE(read(zeros, holder, holder_bytes) > 0); /* @read_over */
    close(zeros);
}

static void overwrite(void (*by)(struct holder *), size_t size, int forgets)
{
    fill(&global, size);
    empty(&global, forgets);
    by(&global);
}

OPAQUE static void evict(struct holder *holder)
{
    free(holder); /* @evict */
}

OPAQUE static void evict_by_wrapper(struct holder *holder)
{
    release(holder); /* @evict_by_wrapper */
    AFTERWARDS();
}

OPAQUE static void shrink(struct holder *holder)
{
    void *smaller = realloc(holder, sizeof holder->number); /* @shrink */

    USE(smaller);
    free(smaller);
}

OPAQUE static void unmap(struct holder *holder)
{
    munmap(holder, PAGE); /* @unmap */
    AFTERWARDS();
}

static void give_up(void (*by)(struct holder *), struct holder *holder, size_t size, int forgets)
{
    fill(holder, size);
    empty(holder, forgets);
    by(holder);
}

OPAQUE static void return_early(int forgets)
{
    char *text = make(2001);

    look_at(text);
    if (forgets)
        return;
    free(text);
}

OPAQUE static void make_into(char **result)
{
    *result = make(2002);
}

OPAQUE static void drop_result(int forgets)
{
    char *text;

    make_into(&text);
    look_at(text);
    if (!forgets)
        free(text);
}

OPAQUE static char *take_out(void)
{
    char *text = global.text;

    global.text = NULL;
    return text;
}

OPAQUE static void drop_taken(int forgets)
{
    char *text = take_out();

    look_at(text);
    if (!forgets)
        free(text);
}

/* Its nodes point at each other, and its head is not the one that is made first. */
OPAQUE static struct node *make_ring(void)
{
    struct node *head = NULL;

    for (int i = 0; i < 20; i++) {
        struct node *node = (struct node *)make(2004);

        node->next = head;
        if (head)
            head->previous = node;
        head = node;
    }
    return head;
}

OPAQUE static void drop_ring(int forgets)
{
    struct node *node = make_ring();

    REQUIRE(node->next);
    for (struct node *next; node && !forgets; node = next) {
        next = node->next;
        free(node);
    }
    USE(node);
}

OPAQUE static void jump_out_if(int forgets)
{
    if (forgets)
        longjmp(way_out, 1);
}

OPAQUE static void jump_past(int forgets)
{
    char *text = make(2005);

    jump_out_if(forgets); /* @jump_past */
    free(text);
}

OPAQUE static void *exit_early(void *forgets)
{
    char *text = make(2006);

    if (forgets)
        pthread_exit(NULL); /* @exit_early */
    free(text);
    return NULL;
}

OPAQUE static void *keep_in_thread(void *forgets)
{
    own_text = make(2007); /* @keep_in_thread */
    if (!forgets)
        free(own_text);
    return NULL;
}

OPAQUE static void loop_on(void)
{
    volatile int rounds = ROUNDS; /* Or the loop is unrolled, and no call is made again. */

    for (int round = 0; round < rounds; round++) {
        char *text = make(2008);

        look_at(text);
        if (round % 2)
            free(text);
    }
}

static void in_thread(void *(*work)(void *), int forgets)
{
    pthread_t thread;

    REQUIRE(!pthread_create(&thread, NULL, work, forgets ? &global : NULL));
    pthread_join(thread, NULL);
}

OPAQUE static void one_round(int forgets)
{
    overwrite(assign, 1001, forgets);
    overwrite(clear, 1002, forgets);
    overwrite(copy_over, 1003, forgets);
    overwrite(store_vector, 1004, forgets);
    overwrite(exchange, 1005, forgets);
    overwrite(read_over, 1006, forgets);
    give_up(evict, malloc(sizeof global), 1007, forgets);
    give_up(evict_by_wrapper, malloc(sizeof global), 1008, forgets);
    give_up(shrink, malloc(sizeof global), 1009, forgets);
    give_up(unmap, mmap(NULL, PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0),
            1010, forgets);
    release(strdup("a wrapper frees what many lines allocate"));
    return_early(forgets);
    drop_result(forgets);
    fill(&global, 2003);
    drop_taken(forgets);
    drop_ring(forgets);
    in_thread(exit_early, forgets);
    in_thread(keep_in_thread, forgets);
    if (!setjmp(way_out))
        jump_past(forgets);
}

int main(int count, char **words)
{
    (void)words;
    loop_on();
    for (int round = 0; round < ROUNDS; round++)
        one_round(round % 2 == 0);
    wipe_stack();
    if (count > 1) {
        puts("ready");
        fflush(stdout);
        getchar();
    }
}
