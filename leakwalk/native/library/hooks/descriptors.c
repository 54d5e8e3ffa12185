/* The wrappers of the ways to open and close a descriptor. One that is closed in another way is
 * found out by the observer. */
#include <dirent.h>
#include <stdio.h>
#include <sys/socket.h>

#include "native/library/counting/generated_code.h"
#include "native/library/hooks/entry.h"
#include "native/library/hooks/waits.h"

/* So that a loop which closes every possible descriptor stays cheap. */
static int highest_opened = -1;

/* A child that arranges its descriptors for exec does not begin to count for that. */
static bool is_preparing_exec(long descriptor)
{
    return session_state() == SESSION_FORKED && descriptor <= STDERR_FILENO;
}

static long opened(long result)
{
    int descriptor = (int)result;
    StackNode node;

    if (descriptor >= 0 && !is_preparing_exec(descriptor) && enter_locked(&node)) {
        JOURNAL_EVENT(JOURNAL_OPEN, descriptor, node);
        highest_opened = MAX(highest_opened, descriptor);
        leave_locked();
    }
    return result;
}

/* Some calls can give back the descriptor that they were given. */
static long opened_unless(long result, long given)
{
    return (int)result == (int)given ? result : opened(result);
}

static long opened_pair(long result, long pair)
{
    for (int i = 0; (int)result == 0 && i < 2; i++)
        opened(((const int *)pair)[i]);
    return result;
}

static void received_in(struct msghdr *message)
{
    for (struct cmsghdr *part = CMSG_FIRSTHDR(message); part; part = CMSG_NXTHDR(message, part)) {
        bool has_some = part->cmsg_level == SOL_SOCKET && part->cmsg_type == SCM_RIGHTS;

        for (size_t i = 0; has_some && CMSG_LEN((i + 1) * sizeof(int)) <= part->cmsg_len; i++)
            opened(((const int *)CMSG_DATA(part))[i]);
    }
}

static long received_one(long result, long message)
{
    if (result >= 0)
        received_in((struct msghdr *)message);
    return result;
}

static long received_many(long count, long messages)
{
    for (int i = 0; i < (int)count; i++)
        received_in(&((struct mmsghdr *)messages)[i].msg_hdr);
    return count;
}

/* A stream in memory has no descriptor, and fileno would set errno. */
static int descriptor_of_file(long file)
{
    return file ? ((FILE *)file)->_fileno : -1;
}

static int descriptor_of_folder(long folder)
{
    return folder ? dirfd((DIR *)folder) : -1;
}

static long opened_in(long object, int (*descriptor_of)(long object))
{
    opened(descriptor_of(object));
    return object;
}

/* The name can be trusted only if the call has worked. */
static long opened_by_name(long result, long path)
{
    if ((int)result >= 0)
        generated_code_note_open((const char *)path);
    return opened(result);
}

static long opened_file_by_name(long file, long path)
{
    opened_by_name(descriptor_of_file(file), path);
    return file;
}

static void closing(int descriptor)
{
    if (descriptor >= 0 && descriptor <= highest_opened && session_state() == SESSION_COUNTING &&
        enter_locked(NULL)) {
        JOURNAL_EVENT(JOURNAL_CLOSE, descriptor);
        leave_locked();
    }
}

static long controlled(long result, long command)
{
    enum { DUPLICATE = 0, DUPLICATE_TO_CLOSE_ON_EXEC = 1030 };

    return (int)command == DUPLICATE || (int)command == DUPLICATE_TO_CLOSE_ON_EXEC ? opened(result)
                                                                                   : result;
}

#define OPENS(name) WRAP(name, opened(original(PASS_WORDS)))
#define OPENS_FILE(name) WRAP(name, opened_in(original(PASS_WORDS), descriptor_of_file))
#define OPENS_PATH(name, path) WRAP(name, opened_by_name(original(PASS_WORDS), path))
#define OPENS_FILE_PATH(name) WRAP(name, opened_file_by_name(original(PASS_WORDS), a))
#define RECEIVES(name, note) WRAP(name, note(call_that_waits(original, PASS_WORDS), b))
#define CONTROLS(name) WRAP(name, controlled(original(PASS_WORDS), b))
#define CLOSES(name, descriptor) WRAP(name, (closing(descriptor), original(PASS_WORDS)))

// clang-format off
OPENS_PATH(open, a) OPENS_PATH(open64, a) OPENS_PATH(openat, b) OPENS_PATH(openat64, b)
OPENS_PATH(creat, a) OPENS_PATH(creat64, a)
OPENS(__open_2) OPENS(__open64_2) OPENS(__openat_2) OPENS(__openat64_2)
OPENS(mkstemp) OPENS(mkstemp64) OPENS(mkostemp) OPENS(mkostemp64)
OPENS(mkstemps) OPENS(mkstemps64) OPENS(mkostemps) OPENS(mkostemps64)
OPENS(socket) OPENS(dup) OPENS(dup3) OPENS(eventfd)
OPENS(epoll_create) OPENS(epoll_create1) OPENS(timerfd_create) OPENS(inotify_init)
OPENS(inotify_init1) OPENS(memfd_create) OPENS(shm_open) OPENS(posix_openpt) OPENS(pidfd_open)
OPENS_FILE_PATH(fopen) OPENS_FILE_PATH(fopen64)
OPENS_FILE(tmpfile) OPENS_FILE(tmpfile64) OPENS_FILE(popen)
CONTROLS(fcntl) CONTROLS(fcntl64)
RECEIVES(recvmsg, received_one) RECEIVES(recvmmsg, received_many)
#if __SIZEOF_LONG__ == 4
CONTROLS(__fcntl_time64) RECEIVES(__recvmsg64, received_one) RECEIVES(__recvmmsg64, received_many)
#endif

WRAP(dup2, opened_unless(original(PASS_WORDS), a))
WRAP(signalfd, opened_unless(original(PASS_WORDS), a))
WRAP(accept, opened(call_that_waits_for_events(original, PASS_WORDS)))
WRAP(accept4, opened(call_that_waits_for_events(original, PASS_WORDS)))
WRAP(socketpair, opened_pair(original(PASS_WORDS), d))
WRAP(pipe, opened_pair(original(PASS_WORDS), a))
WRAP(pipe2, opened_pair(original(PASS_WORDS), a))
WRAP(opendir, opened_in(original(PASS_WORDS), descriptor_of_folder))

CLOSES(close, (int)a)
CLOSES(fclose, descriptor_of_file(a))
CLOSES(pclose, descriptor_of_file(a))
CLOSES(closedir, descriptor_of_folder(a))
    // clang-format on
