/* It loses a Cache, and what its container holds, through a template, a lambda and a virtual call.
 * With an argument, another class's method of the same name loses one too. */
#include <cstring>
#include <functional>
#include <string>
#include <vector>

static void *volatile kept;

struct Cache {
    std::vector<std::string> names{std::string(40, 'x')};
};

template <typename T> static void lose()
{
    kept = new T;
    kept = nullptr;
}

struct Job {
    virtual void run() = 0;
};

struct Known : Job {
    void run() override
    {
        std::function<void()> work = [] { lose<Cache>(); };

        work();
        kept = nullptr;
    }
};

struct Fresh : Job {
    void run() override
    {
        std::function<void()> work = [] { lose<Cache>(); };

        work();
        kept = nullptr;
    }
};

__attribute__((noinline)) static void start(Job *volatile job)
{
    job->run();
    kept = nullptr;
}

__attribute__((noinline)) static void clear_stack()
{
    volatile char bytes[4096];

    for (volatile char &byte : bytes)
        byte = 0;
}

int main(int count, char **)
{
    Known known;
    Fresh fresh;

    start(&known);
    if (count > 1)
        start(&fresh);
    clear_stack();
}
