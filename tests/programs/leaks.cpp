/* Blocks that are held, or lost, in every way. Each has a size of its own. */
#include "testing.h"

#include <fcntl.h>
#include <memory>
#include <poll.h>
#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

struct Element {
    char bytes[100];
    OPAQUE ~Element()
    {
    }
};

struct Left {
    virtual ~Left() = default;
    char bytes[104];
};

struct Right {
    virtual ~Right() = default;
};

struct Both : Left, Right {
    char more[7000];
};

struct Partner {
    virtual ~Partner() = default;
    std::shared_ptr<Partner> other;
    char *payload = new char[500]; /* @payload */
};

struct Settings {
    long unrelated;
    void *buffer;
};

static thread_local void *volatile in_tls;
static pthread_barrier_t holding;
Element *counted_array;
Right *second_base;
char *somewhere_inside, *end_of_neighbour, *in_freed_block;
Settings settings;

OPAQUE static void *hold_on_stack(void *)
{
    void *volatile local = malloc(2001);

    in_tls = malloc(2002);
    pthread_barrier_wait(&holding);
    while (local)
        poll(nullptr, 0, 20);
    return nullptr;
}

OPAQUE static void *drop_and_finish(void *)
{
    void *volatile local[64];

    local[0] = malloc(2003);
    return local[0] ? nullptr : &holding;
}

OPAQUE static void hold_in_mappings()
{
    size_t page = getpagesize();
    auto *memory =
        (char *)mmap(nullptr, 3 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    int file = open("short file", O_RDWR | O_CREAT, 0600);

    *(void **)(memory + 2 * page) = malloc(2004);
    mprotect(memory + page, page, PROT_NONE);
    REQUIRE(ftruncate(file, (off_t)page) == 0);
    memory = (char *)mmap(nullptr, 8 * page, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    *(void **)memory = malloc(2005);

    memory = (char *)valloc(3 * page + 1); /* With a guard page inside a block. */
    *(void **)(memory + 2 * page) = malloc(2006);
    mprotect(memory + page, page, PROT_NONE);
    in_tls = memory;
}

OPAQUE static void hold_by_interior_pointers()
{
    counted_array = new Element[21];
    second_base = new Both;
    somewhere_inside = (char *)malloc(2007);
    somewhere_inside += 77;
    settings.buffer = malloc(2008);
}

OPAQUE static void lose()
{
    char *neighbour = (char *)malloc(2048);
    void **stale = (void **)malloc(3000);

    USE(realloc(nullptr, 2048)); /* @after_neighbour */
    end_of_neighbour = neighbour + 2048;
    stale[100] = malloc(2009);
    USE(stale);
    free(stale);
    in_freed_block = (char *)malloc(3000);
    for (int i = 0; i < 3; i++) {
        std::shared_ptr<Partner> first(new Partner); /* @first */

        first->other.reset(new Partner); /* @second */
        first->other->other = first;
    }
    USE(aligned_alloc(64, 2560));
}

int main()
{
    pthread_t thread;

    pthread_barrier_init(&holding, nullptr, 2);
    pthread_create(&thread, nullptr, hold_on_stack, nullptr);
    pthread_barrier_wait(&holding);
    pthread_create(&thread, nullptr, drop_and_finish, nullptr);
    pthread_join(thread, nullptr);
    hold_in_mappings();
    hold_by_interior_pointers();
    lose();
    return 0;
}
