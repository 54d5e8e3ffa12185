/* The wrappers of the usual ways to open and close a descriptor. One that is closed in another way
 * is found out as the files are written. */
#include "native/hooks/entry.h"
#include "record/resources/open_descriptors.h"

static int opened(int descriptor)
{
    ContextId context;

    if (descriptor >= 0 && enter_locked(&context)) {
        descriptor_note_open(descriptor, context);
        leave_locked();
    }
    return descriptor;
}

static int opened_pair(int result, const int pair[2])
{
    for (int i = 0; result == 0 && i < 2; i++)
        opened(pair[i]);
    return result;
}

static FILE *opened_file(FILE *file)
{
    opened(file ? fileno_unlocked(file) : -1);
    return file;
}

static void closing(int descriptor)
{
    if (descriptor >= 0 && enter_locked(NULL)) {
        descriptors_note_close(descriptor, descriptor);
        leave_locked();
    }
}

#define OPENS(name, parameters, arguments)                                                         \
    EXPORTED int name parameters                                                                   \
    {                                                                                              \
        return opened(NEXT(name) arguments);                                                       \
    }

/* The mode is passed only where a file may be made. */
#define OPENS_WITH_MODE(name, parameters, ...)                                                     \
    EXPORTED int name parameters                                                                   \
    {                                                                                              \
        va_list more;                                                                              \
        va_start(more, flags);                                                                     \
        int mode = (flags & O_CREAT) || (flags & O_TMPFILE) == O_TMPFILE ? va_arg(more, int) : 0;  \
        va_end(more);                                                                              \
        return opened(NEXT(name)(__VA_ARGS__, flags, mode));                                       \
    }

OPENS_WITH_MODE(open, (const char *path, int flags, ...), path)
OPENS_WITH_MODE(open64, (const char *path, int flags, ...), path)
OPENS_WITH_MODE(openat, (int folder, const char *path, int flags, ...), folder, path)
OPENS_WITH_MODE(openat64, (int folder, const char *path, int flags, ...), folder, path)
OPENS(creat, (const char *path, mode_t mode), (path, mode))
OPENS(creat64, (const char *path, mode_t mode), (path, mode))
OPENS(mkstemp, (char *pattern), (pattern))
OPENS(mkstemp64, (char *pattern), (pattern))
OPENS(socket, (int domain, int type, int protocol), (domain, type, protocol))
OPENS(accept, (int listener, __SOCKADDR_ARG peer, socklen_t *size), (listener, peer, size))
OPENS(accept4, (int listener, __SOCKADDR_ARG peer, socklen_t *size, int flags),
      (listener, peer, size, flags))
OPENS(dup, (int old), (old))
OPENS(dup2, (int old, int number), (old, number))
OPENS(dup3, (int old, int number, int flags), (old, number, flags))
OPENS(eventfd, (unsigned count, int flags), (count, flags))
OPENS(epoll_create, (int size), (size))
OPENS(epoll_create1, (int flags), (flags))
OPENS(timerfd_create, (clockid_t clock, int flags), (clock, flags))
OPENS(inotify_init1, (int flags), (flags))
OPENS(memfd_create, (const char *name, unsigned flags), (name, flags))

EXPORTED int socketpair(int domain, int type, int protocol, int pair[2])
{
    return opened_pair(NEXT(socketpair)(domain, type, protocol, pair), pair);
}

EXPORTED int pipe(int pair[2])
{
    return opened_pair(NEXT(pipe)(pair), pair);
}

EXPORTED int pipe2(int pair[2], int flags)
{
    return opened_pair(NEXT(pipe2)(pair, flags), pair);
}

EXPORTED FILE *fopen(const char *path, const char *mode)
{
    return opened_file(NEXT(fopen)(path, mode));
}

EXPORTED FILE *fopen64(const char *path, const char *mode)
{
    return opened_file(NEXT(fopen64)(path, mode));
}

EXPORTED DIR *opendir(const char *path)
{
    DIR *folder = NEXT(opendir)(path);

    opened(folder ? dirfd(folder) : -1);
    return folder;
}

EXPORTED int close(int descriptor)
{
    closing(descriptor);
    return NEXT(close)(descriptor);
}

/* A stream in memory has no descriptor, and fileno would set errno. */
EXPORTED int fclose(FILE *file)
{
    closing(file->_fileno);
    return NEXT(fclose)(file);
}

/* glibc takes NULL, though it declares that it does not. */
EXPORTED int closedir(DIR *folder)
{
    DIR *volatile given = folder;

    closing(given ? dirfd(given) : -1);
    return NEXT(closedir)(given);
}
