/* Exceptions, thread cancellation and Boost's coroutines. Each case allocates a size of its own. */
#include "testing.h"

#include <boost/context/fiber.hpp>
#include <pthread.h>
#include <thread>
#include <unistd.h>

using boost::context::fiber;

OPAQUE static void leaf(size_t size)
{
    ALLOCATE(size);
}

struct Guard {
    size_t size;
    OPAQUE ~Guard()
    {
        leaf(size);
        AFTERWARDS();
    }
};

OPAQUE static void thrower(int depth, long, long, long, long, long, long, long, long)
{
    if (depth == 0)
        throw 1;
    thrower(depth - 1, 1, 2, 3, 4, 5, 6, 7, 8); /* So many that some go on the stack. */
    AFTERWARDS();
}

OPAQUE static void cleans_up()
{
    Guard guard{2001};

    thrower(5, 1, 2, 3, 4, 5, 6, 7, 8);
}

OPAQUE static void rethrows()
{
    try {
        cleans_up();
    } catch (int) {
        leaf(2002);
        throw;
    }
}

OPAQUE static void catches()
{
    try {
        rethrows();
    } catch (int) {
        leaf(2003);
    }
    leaf(2004);
    AFTERWARDS();
}

static pthread_barrier_t started;

OPAQUE static void sleeps()
{
    Guard guard{2005};

    pthread_barrier_wait(&started);
    for (;;)
        sleep(100);
}

static void *cancelled(void *)
{
    Guard guard{2006};

    sleeps();
    return nullptr;
}

OPAQUE static void cancels()
{
    pthread_t thread;

    pthread_barrier_init(&started, nullptr, 2);
    pthread_create(&thread, nullptr, cancelled, nullptr);
    pthread_barrier_wait(&started);
    usleep(300000); /* So that a signal has to cancel it. */
    pthread_cancel(thread);
    pthread_join(thread, nullptr);
}

OPAQUE static void suspend(fiber &caller, size_t size)
{
    caller = std::move(caller).resume();
    leaf(size);
    AFTERWARDS();
}

OPAQUE static fiber body(fiber &&caller)
{
    Guard guard{2010}; /* Runs when the fiber is destroyed, by an exception thrown on top of it. */

    suspend(caller, 2007);
    suspend(caller, 2008);
    suspend(caller, 1);
    return std::move(caller);
}

OPAQUE static void resume(fiber &other, size_t size)
{
    other = std::move(other).resume();
    if (size)
        leaf(size);
    AFTERWARDS();
}

static void *resume_elsewhere(void *other)
{
    resume(*(fiber *)other, 2009);
    return nullptr;
}

OPAQUE static void fibers()
{
    pthread_t thread;

    {
        fiber other{body};

        resume(other, 0);
        resume(other, 2011);
        pthread_create(&thread, nullptr, resume_elsewhere, &other);
        pthread_join(thread, nullptr);
    }
    leaf(2012);
    AFTERWARDS();
}

int main()
{
    catches();
    cancels();
    fibers();
    return 0;
}
