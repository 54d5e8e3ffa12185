/* What differs among the targets. Each target's header defines:
 *
 *   ARCH_NAME             its name in options
 *   ARCH_IP, ARCH_SP      offsets of registers in the guest state
 *   ARCH_FP, ARCH_ALT_FP  the registers that compilers use as frame pointers
 *   ARCH_RESULT           a function's result, and a system call's
 *   ARCH_LR               the return address at a function's entry, or ARCH_NO_REGISTER
 *   ARCH_ARGUMENTS        the registers of the first arguments, up to ARCH_NO_REGISTER
 *   ARCH_REGPARM_ARGUMENTS, ARCH_FASTCALL_ARGUMENTS
 *                         the same for x86's other conventions
 *   ARCH_FIRST_GENERAL, ARCH_GENERAL_COUNT, ARCH_PRESERVED_MASK
 *                         the general registers, and a bit for each that a call preserves
 *   ARCH_RESULT_MASK      a bit for each of those that can hold part of a result
 *   ARCH_ADDRESS_MASK     the bits of a pointer that the processor does not ignore
 *   ARCH_PROBES_BELOW_SP  whether -fstack-clash-protection touches a frame before it is made
 *   ARCH_THUMB_BIT        the bit of a code address that selects an instruction set
 *
 * A "code address" is one that can be jumped to, so on ARM it carries the Thumb bit. */
#pragma once

#include "valgrind/platform/valgrind_api.h"

#define ARCH_NO_REGISTER (-1)
#define ARCH_REGISTER(name) ((Int)offsetof(VexGuestArchState, guest_##name))

#if defined(VGA_amd64)
#include "valgrind/arch/amd64.h"
#elif defined(VGA_x86)
#include "valgrind/arch/x86.h"
#elif defined(VGA_arm)
#include "valgrind/arch/arm.h"
#elif defined(VGA_arm64)
#include "valgrind/arch/arm64.h"
#endif

#define ARCH_CALL_PUSHES (ARCH_LR == ARCH_NO_REGISTER)

/* How far a call instruction lowers the stack pointer. */
#define ARCH_CALL_BYTES (ARCH_CALL_PUSHES ? sizeof(Addr) : 0)

typedef struct {
    Addr address; /* A code address. */
    UInt length;
} Instruction;

static inline Addr arch_plain_address(Addr code_address)
{
    return code_address & ~(Addr)ARCH_THUMB_BIT;
}

/* An address inside the call itself, which is what debug info must be asked about. */
static inline Addr arch_call_address(Addr return_address)
{
    return arch_plain_address(return_address) - 1;
}

/* A pretended return address, whose call address is inside the instruction at `ip`. */
static inline Addr arch_return_address_for(Addr ip)
{
    return ip + 1 + ARCH_THUMB_BIT;
}

/* Whether an instruction that VEX leaves by `kind` is truly a call. */
Bool arch_is_call(Instruction instruction, IRJumpKind kind);

/* Whether a call is only the way in which 32-bit x86 code learns its own address. */
Bool arch_call_fetches_address(Instruction call);

/* Whether the bytes before a code address read as a call. Any address is safe to ask about. */
Bool arch_follows_call(Addr return_address);

/* The callee of the direct call before a return address, or 0. */
Addr arch_direct_callee(Addr return_address);

/* The start of the retpoline that ends in the return at this address, or 0. Only x86 has them. */
Addr arch_retpoline_start(Addr return_instruction);
#define ARCH_RETPOLINE_START(address) (ARCH_CALL_PUSHES ? arch_retpoline_start(address) : 0)

/* Where a function keeps its caller's state, as offsets from its frame pointer. */
typedef struct {
    Int saved_fp;
    Int return_address;
} FrameLayout;

/* Whether the readable code from a function's `entry` up to `end` sets up a frame pointer. */
Bool arch_frame_layout(Addr entry, Addr end, FrameLayout *layout);

/* What thread-local storage is reached from, or 0. */
Addr arch_thread_pointer(ThreadId thread);

/* Makes a thread that has just finished a system call make it again. */
void arch_repeat_syscall(ThreadId thread, UWord number, UWord first_argument);
