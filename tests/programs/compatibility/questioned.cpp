/* Has something for every monitor command to find, and does what each letter of its input says:
 *
 *   g   keeps 3 more blocks of 30000 bytes in `grown`, and one of 11 in `notes`
 *   d   frees the last 3 of those     w   tells the address of `note`'s block
 *
 * From the start, a lost block of 300 bytes holds one of 400, `note` holds 40 letters n, and
 * `inside` has interior pointers, one for each heuristic. With an argument it reads no input. */
#include "testing.h"

#include <cstdint>
#include <cstring>
#include <poll.h>

struct Left {
    virtual ~Left() = default;
};

struct Right {
    virtual ~Right() = default;
};

struct Both : Left, Right {
    char bytes[1008 - 2 * sizeof(void *)];
};

struct Plain : Left {
    char bytes[504 - sizeof(void *)];
};

void *inside[4], *grown[30], *notes[10], *note, *plain;
static size_t rounds;

OPAQUE static void hold_inside()
{
    auto *string = (size_t *)calloc(1001, 1);
    auto *counted = (uint64_t *)calloc(1002, 1);
    auto *array = (size_t *)calloc(1024, 1);

    string[1] = 1001 - 3 * sizeof(size_t) - 1; /* The capacity. */
    counted[0] = 1002 - sizeof(uint64_t);
    array[0] = 2; /* The number of elements. */
    inside[0] = string + 3;
    inside[1] = counted + 1;
    inside[2] = array + 1;
    inside[3] = static_cast<Right *>(new Both);
}

OPAQUE static void lose()
{
    void **head = (void **)malloc(300);

    *head = malloc(400);
    USE(head);
}

OPAQUE static void take_note()
{
    note = memset(malloc(40), 'n', 40); /* @note */
    plain = new Plain;
}

OPAQUE static void grow()
{
    for (size_t i = 0; i < 3; i++)
        grown[3 * rounds + i] = malloc(30000); /* @grown */
    notes[rounds++] = malloc(11);              /* @notes */
}

OPAQUE static void drop()
{
    rounds--;
    for (size_t i = 0; i < 3; i++) {
        free(grown[3 * rounds + i]);
        grown[3 * rounds + i] = nullptr;
    }
}

/* It never sleeps for long, so that vgdb need not wake it. */
OPAQUE static void serve()
{
    pollfd input = {0, POLLIN, 0};
    char line[10];

    puts("ready");
    for (;;) {
        while (poll(&input, 1, 1) == 0)
            ;
        if (!fgets(line, sizeof line, stdin))
            return;
        if (line[0] == 'g')
            grow();
        if (line[0] == 'd')
            drop();
        printf("%p\n", line[0] == 'w' ? note : nullptr);
    }
}

int main(int count, char **)
{
    lose();
    hold_inside();
    take_note();
    wipe_stack();
    setlinebuf(stdout);
    if (count == 1)
        serve();
    return 0;
}
