#include "native/observer/process/registers.h"

#include <elf.h>
#include <errno.h>
#include <string.h>
#include <sys/syscall.h>

#include "native/observer/process/proc.h"

#if defined __x86_64__
#define PC rip
#define SP rsp
#define RESULT rax
#define CALL_NUMBER orig_rax
#define CODE_SEGMENT cs
#elif defined __i386__
#define PC eip
#define SP esp
#define RESULT eax
#define CALL_NUMBER orig_eax
#define CODE_SEGMENT xcs
#elif defined __aarch64__
#define PC pc
#define SP sp
#define GENERAL regs
#define RESULT regs[0]
#else
#define PC uregs[15]
#define SP uregs[13]
#define GENERAL uregs
#define RESULT uregs[0]
#endif

Addr registers_pc(const Registers *registers)
{
    return registers->PC;
}

Addr registers_sp(const Registers *registers)
{
    return registers->SP;
}

Addr registers_result(const Registers *registers)
{
    return registers->RESULT;
}

#if defined __x86_64__ || defined __i386__

const int registers_other_sets[] = {NT_PRFPREG, NT_X86_XSTATE, 0};

/* The kernel acts on these results only once the thread goes on. */
bool registers_resume_wait(Registers *registers, const Wait *wait)
{
    enum { FIRST_RESTART = 512, RESTART_UNLESS_HANDLED = 514, LAST_RESTART = 516 };
    enum { NARROW_CODE = 0x23, NARROW_CLOSE = 6 }; /* Of a 32-bit process on amd64. */
    bool is_narrow = sizeof(long) == 8 && (registers->CODE_SEGMENT & 0xff) == NARROW_CODE;
    long number = (int)registers->CALL_NUMBER;
    long error = -(is_narrow ? (int)registers->RESULT : (long)registers->RESULT);

    (void)wait;
    if (number < 0 || number == (is_narrow ? NARROW_CLOSE : SYS_close))
        return false;
    if (error == EINTR)
        registers->RESULT = -RESTART_UNLESS_HANDLED;
    return error == EINTR || (error >= FIRST_RESTART && error <= LAST_RESTART);
}

bool registers_call(Registers *registers, Addr function, const Addr arguments[MOST_ARGUMENTS],
                    Addr top)
{
    enum { DIRECTION_FLAG = 0x400 };
    Addr words[1 + MOST_ARGUMENTS] = {0};

    memcpy(words + 1, arguments, sizeof words - sizeof *words);
#ifdef __x86_64__
    registers->rdi = arguments[0];
    registers->rsi = arguments[1];
    registers->rdx = arguments[2];
    registers->rcx = arguments[3];
    registers->r8 = arguments[4];
    registers->r9 = arguments[5];
#endif
    registers->PC = function;
    registers->SP = ROUND_DOWN(top - sizeof words, 16) - sizeof(Addr);
    registers->CALL_NUMBER = -1;
    registers->eflags &= ~DIRECTION_FLAG;
    return proc_write(registers->SP, words, sizeof words);
}

#else

#ifdef __arm__
enum { STATUS = 16, THUMB_STATE = 0x20, IT_STATE = 0x0600fc00 };
const int registers_other_sets[] = {NT_ARM_VFP, 0};
#else
const int registers_other_sets[] = {NT_PRFPREG, NT_ARM_SVE, 0};
#endif

/* For a call that it will restart, the kernel has already stepped back and restored the first
 * argument. The same is done here for the others. */
bool registers_resume_wait(Registers *registers, const Wait *wait)
{
#ifdef __arm__
    Addr instruction = wait->pc - (registers->uregs[STATUS] & THUMB_STATE ? 2 : 4);
#else
    Addr instruction = wait->pc - 4;
#endif

    if (wait->number < 0 || wait->number == SYS_close || registers->SP != wait->sp ||
        memcmp(&registers->GENERAL[1], &wait->arguments[1], 5 * sizeof(Addr)) != 0)
        return false;
    if (registers->PC == wait->pc && registers->RESULT == (Addr)-EINTR) {
        registers->PC = instruction;
        registers->RESULT = wait->arguments[0];
    }
    return registers->PC == instruction;
}

bool registers_call(Registers *registers, Addr function, const Addr arguments[MOST_ARGUMENTS],
                    Addr top)
{
    registers->PC = function & ~1UL;
    registers->SP = ROUND_DOWN(top, 16) - 16;
#ifdef __arm__
    memcpy(registers->uregs, arguments, 4 * sizeof(Addr));
    registers->uregs[14] = 0;
    registers->uregs[STATUS] &= ~(THUMB_STATE | IT_STATE);
    registers->uregs[STATUS] |= function & 1 ? THUMB_STATE : 0;
    return proc_write(registers->SP, arguments + 4, 2 * sizeof(Addr));
#else
    enum { BRANCH_TYPE = 0xc00 };

    memcpy(registers->regs, arguments, MOST_ARGUMENTS * sizeof(Addr));
    registers->regs[30] = 0;
    registers->pstate &= ~(Addr)BRANCH_TYPE;
    return true;
#endif
}

#endif
