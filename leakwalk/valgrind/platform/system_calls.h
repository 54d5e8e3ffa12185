/* The numbers of system calls that only some targets have, or only some versions of Valgrind name.
 * One that a target lacks gets a number of its own that no call has, so that code can test for it,
 * or switch on it, everywhere. */
#pragma once

#include "valgrind/platform/valgrind_api.h"

#define NO_SUCH_CALL(serial) (0x7fff0000U + (serial))

/* The names are those of Valgrind's headers. */
/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

/* arm64 has only the later forms of these. */
#ifndef __NR_open
#define __NR_open NO_SUCH_CALL(0)
#define __NR_creat NO_SUCH_CALL(1)
#define __NR_dup2 NO_SUCH_CALL(2)
#define __NR_pipe NO_SUCH_CALL(3)
#define __NR_epoll_create NO_SUCH_CALL(4)
#define __NR_eventfd NO_SUCH_CALL(5)
#define __NR_signalfd NO_SUCH_CALL(6)
#define __NR_inotify_init NO_SUCH_CALL(7)
#endif

#ifndef __NR_poll
#define __NR_poll NO_SUCH_CALL(14)
#define __NR_select NO_SUCH_CALL(15)
#define __NR_epoll_wait NO_SUCH_CALL(16)
#endif

/* Only 32-bit targets have these. */
#ifndef __NR_socketcall
#define __NR_socketcall NO_SUCH_CALL(8)
#define __NR_fcntl64 NO_SUCH_CALL(9)
#define __NR_sigaction NO_SUCH_CALL(10)
#endif
#ifndef __NR_recvmmsg_time64
#define __NR_recvmmsg_time64 NO_SUCH_CALL(11)
#endif
#ifndef __NR_rt_sigtimedwait_time64
#define __NR_rt_sigtimedwait_time64 NO_SUCH_CALL(12)
#endif

#ifndef __NR__newselect
#define __NR__newselect __NR_select
#endif

/* x86 has only accept4. */
#ifndef __NR_accept
#define __NR_accept NO_SUCH_CALL(13)
#endif

/* Since Linux 5.1, a new call has one number on every target. */
enum {
    CALL_CLOCK_NANOSLEEP_TIME64 = 407,
    CALL_PSELECT_TIME64 = 413,
    CALL_PPOLL_TIME64 = 414,
    CALL_IO_URING_SETUP = 425,
    CALL_OPEN_TREE = 428,
    CALL_FSOPEN = 430,
    CALL_FSMOUNT = 432,
    CALL_FSPICK = 433,
    CALL_PIDFD_OPEN = 434,
    CALL_CLOSE_RANGE = 436,
    CALL_OPENAT2 = 437,
    CALL_PIDFD_GETFD = 438,
    CALL_EPOLL_PWAIT2 = 441,
    CALL_LANDLOCK_CREATE_RULESET = 444,
    CALL_MEMFD_SECRET = 447,
    CALL_OPEN_TREE_ATTR = 467,
};

/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
