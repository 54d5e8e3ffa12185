/* Loses blocks between memcheck.h's leak checks. After each it prints the counts of bytes and of
 * blocks: lost, possibly lost, reachable and suppressed. Arguments are options to change first. */
#include "testing.h"

#include <string.h>
#include <valgrind/memcheck.h>

static char *volatile held, *volatile inside;

OPAQUE static void lose_pair(void)
{
    void **head = malloc(100);

    *head = calloc(1, 20);
    USE(head);
}

OPAQUE static void lose_one(void)
{
    ALLOCATE(300);
}

OPAQUE static void keep(void)
{
    held = malloc(4000);
    inside = calloc(1, 500);
    inside += 36;
}

/* Leaves no address of a lost block in the stack or the registers. */
OPAQUE static void scrub(void)
{
    char room[512];

    memset(room, 0, sizeof room);
    USE(room);
    void *volatile block = calloc(1, 1);
    free(block);
}

OPAQUE static void count(const char *step)
{
    unsigned long bytes[4];
    unsigned long blocks[4];

    VALGRIND_COUNT_LEAKS(bytes[0], bytes[1], bytes[2], bytes[3]);
    VALGRIND_COUNT_LEAK_BLOCKS(blocks[0], blocks[1], blocks[2], blocks[3]);
    printf("%s", step);
    for (int i = 0; i < 4; i++)
        printf(" %lu/%lu", bytes[i], blocks[i]);
    printf("\n");
    VALGRIND_PRINTF("after %s\n", step);
}

static void use_other_requests(void)
{
    char bytes[8] = "intact";
    char bits[8] = "intact";

    REQUIRE(VALGRIND_CHECK_MEM_IS_ADDRESSABLE(bytes, 8) == 0);
    REQUIRE(VALGRIND_CHECK_MEM_IS_DEFINED(bytes, 8) == 0);
    (void)VALGRIND_MAKE_MEM_NOACCESS(bytes, 8);
    (void)VALGRIND_MAKE_MEM_UNDEFINED(bytes, 8);
    (void)VALGRIND_MAKE_MEM_DEFINED(bytes, 8);
    (void)VALGRIND_DISCARD(VALGRIND_CREATE_BLOCK(bytes, 8, "bytes"));
    REQUIRE(VALGRIND_GET_VBITS(bytes, bits, 8) == 1 || strcmp(bits, "intact") == 0);
    REQUIRE(strcmp(bytes, "intact") == 0);
}

int main(int argc, char **argv)
{
    REQUIRE(setvbuf(stdout, NULL, _IONBF, 0) == 0);
    for (int i = 1; i < argc; i++)
        VALGRIND_CLO_CHANGE(argv[i]);
    use_other_requests();
    count("none");
    keep();
    for (volatile int round = 0; round < 2; round++) {
        lose_pair();
        scrub();
        VALGRIND_DO_LEAK_CHECK;
        count("full");
    }
    lose_one();
    scrub();
    VALGRIND_DO_ADDED_LEAK_CHECK;
    count("added");
    free(inside - 36);
    inside = NULL;
    VALGRIND_DO_CHANGED_LEAK_CHECK;
    count("changed");
    for (volatile int round = 0; round < 2; round++) {
        lose_one();
        scrub();
        /* VALGRIND_DO_NEW_LEAK_CHECK, which older headers lack. */
        VALGRIND_DO_CLIENT_REQUEST_STMT(VG_USERREQ__DO_LEAK_CHECK, 0, 3, 0, 0, 0);
        count("new");
    }
    free(held);
    VALGRIND_DO_QUICK_LEAK_CHECK;
    count("quick");
    return 0;
}
