#include "native/attach/way_back.h"

#include <elf.h>
#include <signal.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <ucontext.h>

#include "native/observer/process/proc.h"

#define TEXT_OF(number) #number
#define TEXT(number) TEXT_OF(number)
#define GETPID TEXT(SYS_getpid)
#define SIGRETURN TEXT(SYS_rt_sigreturn)
#define CODE(instructions)                                                                         \
    __asm__(".pushsection .rodata\n.balign 16\n.globl way_back_code\n.hidden way_back_code\n"      \
            "way_back_code:\n" instructions "\n.org way_back_code + 32\n.popsection")

#if defined __x86_64__ || defined __i386__

#include <cpuid.h>

/* The kernel takes the wider registers only if these say that they are there. */
enum { FXSAVE_BYTES = 512, XSAVE_HEADER_END = 576, SOFTWARE_PART = 464 };
typedef struct {
    uint32_t magic, extended_size;
    ULong features;
    uint32_t size;
} SoftwarePart;

/* What is not in use is left out, since the kernel may not allow the thread room for it. */
static uint32_t xsave_size(const char *xsave)
{
    uint32_t end = XSAVE_HEADER_END;
    ULong in_use;

    memcpy(&in_use, xsave + FXSAVE_BYTES, sizeof in_use);
    for (unsigned feature = 2, size, offset, unused; feature < 64; feature++) {
        if ((in_use >> feature & 1) &&
            __get_cpuid_count(0xd, feature, &size, &offset, &unused, &unused))
            end = MAX(end, offset + size);
    }
    return end;
}

/* Gives its start, or 0. On x86 the state of the x87 comes first, in an older form. */
static Addr write_vector_state(const ThreadContext *context, Addr top)
{
    enum { OLDER_BYTES = sizeof(Addr) == 4 ? 112 : 0 };
    RegisterSet copy = context->others[context->others[1].size != 0];
    uint32_t size = context->others[1].size ? xsave_size(copy.bytes) : FXSAVE_BYTES;
    Addr start = ROUND_DOWN(top - size - FP_XSTATE_MAGIC2_SIZE, 64);
    SoftwarePart software = {FP_XSTATE_MAGIC1, OLDER_BYTES + size + FP_XSTATE_MAGIC2_SIZE,
                             .size = size};

    memcpy(&software.features, copy.bytes + FXSAVE_BYTES, sizeof software.features);
    software.features |= 3; /* The x87 and SSE. */
    memcpy(copy.bytes + SOFTWARE_PART, &software, sizeof software);
    memcpy(copy.bytes + size, &(uint32_t){FP_XSTATE_MAGIC2}, FP_XSTATE_MAGIC2_SIZE);
    return proc_write(start, copy.bytes, size + FP_XSTATE_MAGIC2_SIZE) &&
                   proc_write(start - OLDER_BYTES, context->others[0].bytes, OLDER_BYTES)
               ? start - OLDER_BYTES
               : 0;
}

#ifdef __x86_64__

CODE("mov %rax, %rdi; mov $" GETPID ", %eax; syscall\n"
     "mov %rbx, %rsp; mov $" SIGRETURN ", %eax; syscall");

enum { BYTES_BEFORE_CONTEXT = 0 };

static void fill_general(mcontext_t *machine, const Registers *r, bool makes_call_again)
{
    const ULong all[NGREG] = {r->r8,
                              r->r9,
                              r->r10,
                              r->r11,
                              r->r12,
                              r->r13,
                              r->r14,
                              r->r15,
                              r->rdi,
                              r->rsi,
                              r->rbp,
                              r->rbx,
                              r->rdx,
                              r->rax,
                              r->rcx,
                              r->rsp,
                              r->rip,
                              r->eflags,
                              r->cs | r->ss << 48};

    memcpy(machine->gregs, all, sizeof all);
    if (makes_call_again) {
        machine->gregs[REG_RAX] = (greg_t)r->orig_rax;
        machine->gregs[REG_RIP] -= 2;
    }
}

#define FRAME rbx
#define CALL_NUMBER orig_rax
#define FIRST_ARGUMENT rdi
#define SECOND_ARGUMENT rsi

#else

CODE("mov %eax, %ebx; mov $" GETPID ", %eax; int $0x80\n"
     "mov %esi, %esp; mov $" SIGRETURN ", %eax; int $0x80");

enum { BYTES_BEFORE_CONTEXT = 3 * sizeof(Addr) + sizeof(siginfo_t) };

static void fill_general(mcontext_t *machine, const Registers *r, bool makes_call_again)
{
    const long all[NGREG] = {r->xgs, r->xfs, r->xes,    r->xds, r->edi, r->esi, r->ebp,
                             r->esp, r->ebx, r->edx,    r->ecx, r->eax, 0,      0,
                             r->eip, r->xcs, r->eflags, r->esp, r->xss};

    memcpy(machine->gregs, all, sizeof all);
    if (makes_call_again) {
        machine->gregs[REG_EAX] = r->orig_eax;
        machine->gregs[REG_EIP] -= 2;
    }
}

#define FRAME esi
#define CALL_NUMBER orig_eax
#define FIRST_ARGUMENT ebx
#define SECOND_ARGUMENT ecx

#endif

/* Gives where the frame can end, or 0. */
static Addr fill_context(ucontext_t *saved, const ThreadContext *context, Addr top)
{
    Registers registers = context->traced.registers;

    fill_general(&saved->uc_mcontext, &registers,
                 registers_resume_wait(&registers, &context->traced.wait));
    top = write_vector_state(context, top);
    saved->uc_mcontext.fpregs = (fpregset_t)top;
    return top;
}

bool way_back_set(Registers *registers, Addr code, Addr frame)
{
    registers->FRAME = (typeof(registers->FRAME))frame;
    return proc_write(registers_sp(registers), &code, sizeof code);
}

void way_back_replace_call(int thread, long number, const Addr *arguments)
{
    Registers registers;

    if (ptrace(PTRACE_GETREGS, thread, NULL, &registers) != 0)
        return;
    registers.CALL_NUMBER = number;
    if (arguments) {
        registers.FIRST_ARGUMENT = (typeof(registers.FRAME))arguments[0];
        registers.SECOND_ARGUMENT = (typeof(registers.FRAME))arguments[1];
    }
    ptrace(PTRACE_SETREGS, thread, NULL, &registers);
}

#else

enum { BYTES_BEFORE_CONTEXT = sizeof(siginfo_t) };

/* Beside the general registers is a list of records, each with a magic number and its size. */
static char *start_record(char *at, uint32_t magic, uint32_t size)
{
    memcpy(at, (uint32_t[]){magic, size}, 8);
    return at + 8;
}

#ifdef __arm__

/* These are ARM instructions, whatever the rest of the program has. */
CODE(".word 0xe3a07000 + " GETPID ", 0xef000000\n"  /* mov r7, getpid; svc 0 */
     ".word 0xe1a0d004\n"                           /* mov sp, r4 */
     ".word 0xe3a07000 + " SIGRETURN ", 0xef000000" /* mov r7, rt_sigreturn; svc 0 */
);

static Addr fill_context(ucontext_t *saved, const ThreadContext *context, Addr top)
{
    enum { VFP_MAGIC = 0x56465001, VFP_BYTES = 288 };
    const RegisterSet *vfp = &context->others[0];

    memcpy((char *)&saved->uc_mcontext + offsetof(mcontext_t, arm_r0),
           context->traced.registers.uregs, 17 * sizeof(Addr));
    memcpy(start_record((char *)saved->uc_regspace, VFP_MAGIC, VFP_BYTES), vfp->bytes,
           MIN(vfp->size, VFP_BYTES));
    return top;
}

#define GENERAL uregs
enum { FRAME = 4, LINK = 14 };

static void set_call_number(int thread, long number)
{
    ptrace(PTRACE_SET_SYSCALL, thread, NULL, number);
}

#else

CODE("mov x8, " GETPID "; svc 0; mov sp, x19; mov x8, " SIGRETURN "; svc 0");

/* ptrace has the same registers as a frame, in another order. */
static Addr fill_context(ucontext_t *saved, const ThreadContext *context, Addr top)
{
    enum { SIMD_MAGIC = 0x46508001, SIMD_BYTES = 528, VECTOR_BYTES = 512, STATUS_BYTES = 8 };
    enum { SCALABLE_MAGIC = 0x53564501, HEADER_BYTES = 16, LENGTH = 4, FLAGS = 6 };
    const char *simd = context->others[0].bytes;
    char *at = start_record((char *)saved->uc_mcontext.__reserved, SIMD_MAGIC, SIMD_BYTES);
    uint16_t header[HEADER_BYTES / 2];

    memcpy((char *)&saved->uc_mcontext + offsetof(mcontext_t, regs), &context->traced.registers,
           sizeof(Registers));
    at = mempcpy(at, simd + VECTOR_BYTES, STATUS_BYTES);
    at = mempcpy(at, simd, VECTOR_BYTES);
    memcpy(header, context->others[1].bytes, sizeof header);
    if (!context->others[1].size || !(header[FLAGS] & 1))
        return top;

    /* 32 vectors, and 17 predicates of a bit for each byte. */
    size_t size = 32UL * header[LENGTH] + 17UL * header[LENGTH] / 8;

    if (SIMD_BYTES + size + 3UL * HEADER_BYTES > sizeof saved->uc_mcontext.__reserved)
        return 0;
    memcpy(start_record(at, SCALABLE_MAGIC, HEADER_BYTES + ROUND_UP(size, 16)), &header[LENGTH], 2);
    memcpy(at + HEADER_BYTES, context->others[1].bytes + HEADER_BYTES, size);
    return top;
}

#define GENERAL regs
enum { FRAME = 19, LINK = 30 };

static void set_call_number(int thread, long number)
{
    ptrace(PTRACE_SETREGSET, thread, (long)NT_ARM_SYSTEM_CALL,
           &(struct iovec){&(int){(int)number}, sizeof(int)});
}

#endif

bool way_back_set(Registers *registers, Addr code, Addr frame)
{
    registers->GENERAL[FRAME] = frame;
    registers->GENERAL[LINK] = code;
    return true;
}

void way_back_replace_call(int thread, long number, const Addr *arguments)
{
    Registers registers;
    struct iovec place = {&registers, sizeof registers};

    if (arguments && ptrace(PTRACE_GETREGSET, thread, (long)NT_PRSTATUS, &place) == 0) {
        registers.GENERAL[0] = arguments[0];
        registers.GENERAL[1] = arguments[1];
        ptrace(PTRACE_SETREGSET, thread, (long)NT_PRSTATUS, &place);
    }
    set_call_number(thread, number);
}

#endif

/* The kernel passes over a signal stack whose flags are invalid, and so leaves the thread's own. */
Addr way_back_write_frame(const ThreadContext *context, Addr top)
{
    ucontext_t saved = {.uc_stack.ss_flags = -1};

    memcpy(&saved.uc_sigmask, &context->blocked_signals, sizeof context->blocked_signals);
    top = fill_context(&saved, context, top);

    Addr frame = ROUND_DOWN(top - sizeof saved - BYTES_BEFORE_CONTEXT, 16);

    return top && proc_write(frame + BYTES_BEFORE_CONTEXT, &saved, sizeof saved) ? frame : 0;
}
