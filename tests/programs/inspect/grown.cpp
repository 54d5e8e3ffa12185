// Says "ready", and then answers each line, such as "sessions 1000", once it has grown in that way.
#include <linux/seccomp.h>
#include <sys/mman.h>
#include <sys/prctl.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <list>
#include <map>
#include <memory>
#include <string>
#include <unordered_map>
#include <vector>

struct Session {
    virtual ~Session() = default;
    std::string body = std::string(1000, 's').replace(0, 11, "hunter2-key");
};

struct Peer {
    virtual ~Peer() = default;
    std::shared_ptr<Peer> other;
    char room[500] = {};
};

struct Reading {
    long values[9];
};

struct Packet {
    Packet *next;
    long length;
    unsigned char *payload;
};

std::map<long, Session *> g_sessions;
std::unordered_map<long, Reading> g_readings;
std::list<Reading> g_queue;
std::vector<Reading> g_history;
Packet *g_packets;
void *g_pins[100000];
void *volatile g_kept;

__attribute__((noinline)) static void lose_cycle()
{
    auto one = std::make_shared<Peer>();

    one->other = std::make_shared<Peer>();
    one->other->other = one;
}

static void fragment(long count)
{
    std::vector<void *> large;

    for (long i = 0; i < count; i++) {
        large.push_back(memset(g_kept = malloc(8000), 1, 8000));
        g_pins[i] = calloc(1, 40);
    }
    for (void *block : large)
        free(block);
}

// Only a mapping of its own, between two guards, points to the blocks. It prints its address.
static void hold_in_mapping(long count)
{
    const long page = 65536;
    char *guarded =
        static_cast<char *>(mmap(nullptr, 3 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
    void **pointers = reinterpret_cast<void **>(guarded + page);

    mprotect(pointers, page, PROT_READ | PROT_WRITE);
    for (long i = 0; i < count; i++)
        pointers[i] = calloc(1, 440);
    printf("%p ", static_cast<void *>(pointers));
}

static void grow(const std::string &way)
{
    if (way == "sessions")
        g_sessions.emplace(g_sessions.size(), new Session);
    else if (way == "readings")
        g_readings.emplace(g_readings.size(), Reading{});
    else if (way == "queue")
        g_queue.emplace_back();
    else if (way == "history")
        g_history.emplace_back();
    else if (way == "packets")
        g_packets = new Packet{g_packets, 300, new unsigned char[300]()}; /* @packet */
    else if (way == "cycles")
        lose_cycle();
}

// Each leaves the heap as such a bug would. The sizes are those of no other block.
static void corrupt(const std::string &way)
{
    char *volatile first = static_cast<char *>(malloc(way == "write-after-free" ? 2000 : 328));
    char *volatile second = static_cast<char *>(malloc(way == "write-after-free" ? 2000 : 328));

    g_kept = malloc(3000);
    printf("%p ", first);
    if (way == "overrun") {
        memset(first, 'x', 340);
        return;
    }
    if (way == "write-after-free")
        free(first);
    else
        free(second), free(first);
    memset(first, 'x', 8);
}

int main()
{
    char way[40];

    puts("ready");
    for (long count; fflush(stdout) == 0 && scanf("%39s", way) == 1;) {
        if (!strcmp(way, "abort") || scanf("%ld", &count) != 1)
            abort();
        if (!strcmp(way, "fragment"))
            fragment(count);
        else if (!strcmp(way, "hold"))
            hold_in_mapping(count);
        else if (!strcmp(way, "map"))
            memset(mmap(nullptr, count, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0),
                   1, count);
        else if (!strcmp(way, "strict")) // Any call but read, write and exit then kills it.
            prctl(PR_SET_SECCOMP, SECCOMP_MODE_STRICT);
        else if (!count)
            corrupt(way);
        for (long i = 0; i < count; i++)
            grow(way);
        puts("done");
    }
}
