/* The functions that the program would call without us, to which the wrappers forward. */
#pragma once

#include "native/counting/threads.h"

#include <dirent.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <malloc.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/inotify.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/timerfd.h>
#include <unistd.h>

typedef int (*Main)(int count, char **arguments, char **environment);
typedef void (*Hook)(void);

/* glibc's, under names that are not reserved. */
int libc_start_main(Main main, int count, char **arguments, Hook init, Hook fini, Hook loader_fini,
                    void *stack_end) __asm__("__libc_start_main");
int register_atfork(Hook prepare, Hook parent, Hook child,
                    void *object) __asm__("__register_atfork");
sighandler_t strict_signal(int number, sighandler_t handler) __asm__("__sysv_signal");
void exit_at_once(int status) __asm__("_exit");
void exit_at_once_in_c(int status) __asm__("_Exit");

/* The allocator's come first, since dlsym may call them. */
// clang-format off
#define EACH_NEXT(X) \
    X(free) X(calloc) X(realloc) X(malloc) X(mmap) X(mmap64) X(munmap) X(mremap) X(mprotect) \
    X(memalign) X(posix_memalign) X(aligned_alloc) X(valloc) X(pvalloc) X(malloc_usable_size) \
    X(pthread_create) X(pthread_join) X(pthread_detach) X(pthread_tryjoin_np) \
    X(pthread_timedjoin_np) X(dlclose) X(exit) X(execve) X(execv) X(execvp) X(execvpe) \
    X(fexecve) X(sigaction) X(signal) X(sigprocmask) X(pthread_sigmask) X(open) X(open64) \
    X(openat) X(openat64) X(creat) X(creat64) X(mkstemp) X(mkstemp64) X(socket) X(accept) \
    X(accept4) X(socketpair) X(pipe) X(pipe2) X(dup) X(dup2) X(dup3) X(eventfd) X(epoll_create) \
    X(epoll_create1) X(timerfd_create) X(inotify_init1) X(memfd_create) X(fopen) X(fopen64) \
    X(opendir) X(close) X(fclose) X(closedir)
// clang-format on

typedef struct {
#define FIELD(name) typeof(name) *name;
    EACH_NEXT(FIELD)
#undef FIELD
    typeof(libc_start_main) *libc_start_main;
    typeof(register_atfork) *register_atfork;
    typeof(strict_signal) *strict_signal;
    typeof(exit_at_once) *exit_at_once;
    bool is_complete;
} Next;

extern Next next;

/* Is called once, when they have been found. */
void next_on_found(void);

/* The first call of any wrapper finds them all. While that goes on, some are NULL. */
void next_find(void);

static inline void next_ensure(void)
{
    if (UNLIKELY(!__atomic_load_n(&next.is_complete, __ATOMIC_ACQUIRE)))
        next_find();
}

#define NEXT(name) (next_ensure(), next.name)
