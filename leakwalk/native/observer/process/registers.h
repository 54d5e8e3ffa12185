/* A stopped thread's registers, and all else of attaching that depends on the processor. */
#pragma once

#include <sys/user.h>

#include "core/base/types.h"

#ifdef __arm__
typedef struct user_regs Registers;
#else
typedef struct user_regs_struct Registers;
#endif

enum { MOST_ARGUMENTS = 6 };

/* How many pointers a thread can keep in its registers over a call, on any target. */
enum { KEPT_REGISTERS = 11 };

/* The system call that a thread was seen to be waiting in, just before it was stopped. */
typedef struct {
    long number; /* -1 if there was none. */
    Addr arguments[MOST_ARGUMENTS], sp, pc;
} Wait;

/* The kinds of ptrace's register sets that a call may change, beside the general ones. It ends with
 * 0. The processor may lack some. */
extern const int registers_other_sets[];

Addr registers_pc(const Registers *registers);
Addr registers_sp(const Registers *registers);
Addr registers_result(const Registers *registers);

/* Whether the stop has broken off a system call. If so, the registers are made to resume it, even
 * if it is one such as epoll_wait, which the kernel would fail with EINTR. */
bool registers_resume_wait(Registers *registers, const Wait *wait);

/* Sets up a call that returns to address 0, on the stack below `top`. */
bool registers_call(Registers *registers, Addr function, const Addr arguments[MOST_ARGUMENTS],
                    Addr top);
