#include "native/library/unwind/side_stack.h"

#ifdef __arm__

#include <signal.h>
#include <sys/syscall.h>
#include <unistd.h>

#define IN_REGISTER __attribute__((unused))

/* r3 is pushed only to keep the stack aligned. */
static __attribute__((naked, noinline)) void
call_at(void *argument IN_REGISTER, void (*function)(void *) IN_REGISTER, void *top IN_REGISTER)
{
    __asm__("push {r3-r11, lr}\n"
            "mov r4, sp\n"
            "mov sp, r2\n"
            "blx r1\n"
            "mov sp, r4\n"
            "pop {r3-r11, pc}");
}

/* By system call, since libc would let its own signals through. */
void side_stack_run(void *top, void (*function)(void *), void *argument)
{
    static const ULong all = ~0ULL;
    /* The compiler cannot see what `call_at` changes, so it must not look. */
    typeof(call_at) *volatile call = call_at;
    ULong before;

    if (syscall(SYS_rt_sigprocmask, SIG_BLOCK, &all, &before, sizeof all) != 0)
        return;
    call(argument, function, top);
    syscall(SYS_rt_sigprocmask, SIG_SETMASK, &before, NULL, sizeof before);
}

#endif
