/* Blocks whose pointers say different things of them, or nothing. It prints a name and an address
 * for each. */
#include <stdio.h>
#include <stdlib.h>

struct apple {
    struct seed *seed;
    long weight;
};

struct pear {
    struct stone *stone;
    long length;
};

struct seed {
    long genes[5];
};

struct stone {
    long rings[5];
};

struct header {
    int kind, length;
};

struct request {
    struct header header;
    long arguments[6];
    int flags[2];
};

struct reply {
    struct header header;
    long results[6];
    int codes[2];
};

struct point {
    double x, y;
};

struct basket {
    long count;
    union {
        struct apple *apple;
        struct pear *pear;
    } either;
    void *anything;
    struct apple *agreed, *disputed;
    struct pear *also_disputed;
    struct header *message;
    struct point *cast;
    char *bytes;
    int *first_member;
};

struct basket *basket;
struct request *no_request;
struct reply *no_reply;

__attribute__((noinline)) static void *named(const char *name, size_t size)
{
    void *block = calloc(1, size);

    printf("%s %p\n", name, block);
    return block;
}

static struct pear *pear_with_stone(const char *name, const char *stone, size_t size)
{
    struct pear *pear = named(name, size);

    pear->stone = named(stone, sizeof *pear->stone);
    return pear;
}

int main(void)
{
    setvbuf(stdout, NULL, _IONBF, 0);
    basket = named("basket", sizeof *basket);
    basket->agreed = named("agreed", sizeof(struct apple));
    basket->agreed->seed = named("seed", sizeof(struct seed));

    basket->either.pear = pear_with_stone("in_union", "under_union", sizeof(struct pear));
    basket->anything = pear_with_stone("untyped", "under_untyped", sizeof(struct pear));
    basket->also_disputed = pear_with_stone("disputed", "under_disputed", sizeof(struct pear));
    basket->disputed = (struct apple *)basket->also_disputed;
    basket->cast = (struct point *)pear_with_stone("cast", "under_cast", sizeof(struct point));
    basket->bytes = (char *)pear_with_stone("as_bytes", "under_bytes", sizeof(struct pear));

    basket->message = &((struct reply *)named("message", sizeof(struct reply)))->header;
    basket->first_member = &((struct reply *)named("by_member", sizeof(struct reply)))->header.kind;
    return 0;
}
