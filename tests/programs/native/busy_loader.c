/* Looks objects up and unwinds while the loader is in use: in a constructor, beside a thread that
 * holds its lock, beside one that loads and unloads, in a signal handler, and in a child.
 *
 * The arguments are two copies of this file, built with -DPLUGIN. It is linked with a third. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include "testing.h"

void check_stack(void);

#ifdef PLUGIN

__attribute__((constructor)) static void start(void)
{
    check_stack();
    AFTERWARDS();
}

#else

#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <string.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include "native/library/unwind/unwind.h"

enum { ROUNDS = 200, ROUNDS_BETWEEN_FORKS = 20, MOST_OBJECTS = 20, TICK_MICROSECONDS = 500 };

static __thread Unwinder unwinder;
static struct dl_phdr_info objects[MOST_OBJECTS];
static unsigned object_count;
static sem_t is_held, may_release;
static _Atomic unsigned ticks, loads;
static _Atomic bool is_done;

void check_stack(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    pthread_once(&once, unwind_init);
    unwind_forget_code();
    unwind_mark(&unwinder.top);
    unwind_callers(&unwinder);
    REQUIRE(unwinder.is_whole && unwinder.count > 2);
}

static void check_address(const struct dl_phdr_info *wanted, Addr offset)
{
    LoadedObject found;

    REQUIRE(loaded_object_at(wanted->dlpi_addr + offset, &found));
    REQUIRE(found.bias == wanted->dlpi_addr && strcmp(found.name, wanted->dlpi_name) == 0);
    REQUIRE(found.segments == wanted->dlpi_phdr && found.segment_count == wanted->dlpi_phnum);
}

static void check_objects(void)
{
    int error = errno;
    LoadedObject none;

    errno = EDOM;
    for (const struct dl_phdr_info *object = objects; object < objects + object_count; object++) {
        for (unsigned i = 0; i < object->dlpi_phnum; i++) {
            const ElfW(Phdr) *segment = &object->dlpi_phdr[i];

            if (segment->p_type == PT_LOAD) {
                check_address(object, segment->p_vaddr);
                check_address(object, segment->p_vaddr + segment->p_memsz - 1);
            }
        }
    }
    REQUIRE(!loaded_object_at(0, &none) && !loaded_object_at((Addr)&none, &none));
    REQUIRE(errno == EDOM);
    errno = error;
}

static void check_here_and_in_child(void)
{
    pid_t child = fork();
    int status;

    check_objects();
    check_stack();
    if (child == 0)
        _exit(0);
    REQUIRE(waitpid(child, &status, 0) == child && status == 0);
}

/* All but the one that will come and go. */
static int note_object(struct dl_phdr_info *object, size_t size, void *passing)
{
    REQUIRE(object_count < MOST_OBJECTS && size >= sizeof *object);
    if (strcmp(object->dlpi_name, passing) != 0)
        objects[object_count++] = *object;
    return 0;
}

static int wait_in_loader(struct dl_phdr_info *object, size_t size, void *unused)
{
    (void)object, (void)size, (void)unused;
    REQUIRE(sem_post(&is_held) == 0 && sem_wait(&may_release) == 0);
    return 1;
}

static void *hold_lock(void *unused)
{
    dl_iterate_phdr(wait_in_loader, NULL);
    return unused;
}

static void *load_and_unload(void *path)
{
    for (; !is_done; loads++) {
        void *plugin = dlopen(path, RTLD_NOW);

        REQUIRE(plugin && dlclose(plugin) == 0);
    }
    return NULL;
}

static void set_timer(void)
{
    setitimer(ITIMER_REAL, &(struct itimerval){.it_value.tv_usec = TICK_MICROSECONDS}, NULL);
}

static void tick(int number)
{
    REQUIRE((Addr)&number - (Addr)&unwinder >= sizeof unwinder); /* Not on a side stack. */
    check_objects();
    ticks++;
    set_timer();
}

int main(int argc, char **argv)
{
    void *passing = argc == 3 ? dlopen(argv[1], RTLD_NOW) : NULL;
    pthread_t thread;

    REQUIRE(passing && dlopen(argv[2], RTLD_NOW));
    dl_iterate_phdr(note_object, argv[1]);
    REQUIRE(object_count >= 5 && objects[0].dlpi_name[0] == 0);

    REQUIRE(sem_init(&is_held, 0, 0) == 0 && sem_init(&may_release, 0, 0) == 0);
    REQUIRE(pthread_create(&thread, NULL, hold_lock, NULL) == 0 && sem_wait(&is_held) == 0);
    check_here_and_in_child();
    REQUIRE(sem_post(&may_release) == 0 && pthread_join(thread, NULL) == 0);

    REQUIRE(pthread_create(&thread, NULL, load_and_unload, argv[1]) == 0 && dlclose(passing) == 0);
    signal(SIGALRM, tick);
    set_timer();
    for (unsigned round = 0; round < ROUNDS || ticks < ROUNDS || loads < ROUNDS; round++) {
        check_objects();
        check_stack();
        if (round < ROUNDS && round % ROUNDS_BETWEEN_FORKS == 0)
            check_here_and_in_child();
    }
    is_done = true;
    return pthread_join(thread, NULL);
}

#endif
