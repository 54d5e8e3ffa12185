// Keeps blocks through containers that later grow, rehash, rebalance and shift on other lines.
// Each kind of block has a size of its own, and the tag is on the line that put it there.
#include "testing.h"

#include <functional>
#include <memory>
#include <stdexcept>
#include <unordered_map>
#include <vector>

enum { COUNT = 100 };

template <int size> struct Payload {
    char bytes[size];
};
using Job = std::shared_ptr<Payload<3000>>;
using Session = std::shared_ptr<Payload<3100>>;
using Item = Payload<3200>;

struct Pair {
    std::shared_ptr<Pair> owned;
    std::vector<std::shared_ptr<Pair>> owners;
    char bytes[3300];
};

struct Link {
    Link *next;
    char bytes[3400];
};

std::vector<Job> *working;
std::vector<std::function<void()>> *listeners;
std::vector<Item *> *waiting, *cached;
std::unordered_map<int, Payload<3500>> *table;
Link *links;

OPAQUE static void run(const Job &job)
{
    working->push_back(job); // This is the line that makes the vector grow.
    working->pop_back();
}

OPAQUE static void retry(const Job &job)
{
    working->push_back(job); /* @retry */
}

OPAQUE static void listen(const Session &session)
{
    listeners->push_back([session] { USE(session.get()); }); /* @listen */
}

OPAQUE static void enqueue()
{
    waiting->push_back(new Item);
}

OPAQUE static void promote()
{
    cached->push_back(waiting->back()); /* @promote */
    waiting->back() = nullptr;
    waiting->pop_back();
}

OPAQUE static void evict_first()
{
    delete cached->front();
    cached->erase(cached->begin());
}

OPAQUE static void add_row(int key)
{
    (*table)[key]; /* @add_row */
}

OPAQUE static void rehash()
{
    table->rehash(size_t{10} * COUNT);
}

OPAQUE static void keep_link()
{
    links = new Link{links, {}}; /* @keep_link */
}

OPAQUE static void borrow_link()
{
    Link *link = new Link;

    link->next = links;
    links = link;
    USE(link);
    links = link->next;
    delete link;
}

OPAQUE static void own(Pair &owner, const std::shared_ptr<Pair> &owned)
{
    owner.owned = owned; /* @own */
}

OPAQUE static void point_back(Pair &owned, const std::shared_ptr<Pair> &owner)
{
    owned.owners.push_back(owner); /* @point_back */
}

OPAQUE static void make_cycle()
{
    auto first = std::make_shared<Pair>();
    auto second = std::make_shared<Pair>();

    own(*first, second);
    point_back(*second, first);
}

OPAQUE static void fail()
{
    throw std::runtime_error("no");
}

OPAQUE static void throw_past()
{
    auto *raw = new Payload<3600>;

    USE(raw);
    fail(); /* @throw_past */
    delete raw;
}

int main()
{
    working = new std::vector<Job>;
    listeners = new std::vector<std::function<void()>>;
    waiting = new std::vector<Item *>;
    cached = new std::vector<Item *>;
    table = new std::unordered_map<int, Payload<3500>>;
    for (int i = 0; i < COUNT; i++) {
        run(std::make_shared<Job::element_type>());
        retry(std::make_shared<Job::element_type>());
        listen(std::make_shared<Session::element_type>());
        enqueue();
        add_row(i);
        keep_link();
        borrow_link();
        make_cycle();
    }
    for (int i = 0; i < COUNT; i++)
        promote();
    evict_first();
    rehash();
    try {
        throw_past();
    } catch (const std::exception &) {
        wipe_stack();
    }
}
