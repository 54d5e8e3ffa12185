/* 32-bit ARM, in both instruction sets. */
#include "valgrind/arch/arch.h"

#include "valgrind/platform/registers.h"

#define UNCONDITIONAL(word) ((word)&0x0fffffff)

static Bool is_thumb(Addr code_address)
{
    return code_address & ARCH_THUMB_BIT;
}

/* In Thumb code the earlier halfword is the low one. Gives 0 where nothing can be read. */
static UInt word_before(Addr code_address)
{
    const UShort *halves = (const UShort *)arch_plain_address(code_address) - 2;

    return program_can_read((Addr)halves, 4) ? halves[0] | (UInt)halves[1] << 16 : 0;
}

/* Before blx existed, a call through a register was "mov lr, pc" and then a jump. */
static Bool follows_link(Addr code_address)
{
    return !is_thumb(code_address) && UNCONDITIONAL(word_before(code_address)) == 0x01a0e00f;
}

Bool arch_is_call(Instruction instruction, IRJumpKind kind)
{
    return kind == Ijk_Call || follows_link(instruction.address);
}

static Addr thumb_callee(Addr return_address, UInt word)
{
    UInt first = word & 0xffff;
    UInt second = word >> 16;

    if ((first & 0xf800) != 0xf000 || (second & 0xc000) != 0xc000)
        return 0;
    UInt sign = first >> 10 & 1;
    UInt bit23 = ~(second >> 13 ^ sign) & 1;
    UInt bit22 = ~(second >> 11 ^ sign) & 1;
    UInt offset =
        -sign << 24 | bit23 << 23 | bit22 << 22 | (first & 0x3ff) << 12 | (second & 0x7ff) << 1;
    Bool stays_in_thumb = second & 0x1000;
    return (stays_in_thumb ? return_address : return_address & ~3U) + offset;
}

static Addr arm_callee(Addr return_address, UInt word)
{
    Addr target = return_address + 4 + (Addr)((Int)(word << 8) >> 6);

    if (word >> 25 == 0x7d) /* blx */
        return target + (word >> 23 & 2) + ARCH_THUMB_BIT;
    return UNCONDITIONAL(word) >> 24 == 0xb ? target : 0;
}

Addr arch_direct_callee(Addr return_address)
{
    UInt word = word_before(return_address);

    return (is_thumb(return_address) ? thumb_callee : arm_callee)(return_address, word);
}

Bool arch_call_fetches_address(Instruction call)
{
    (void)call;
    return False;
}

Bool arch_follows_call(Addr return_address)
{
    UInt word = word_before(return_address);
    Bool blx_register = is_thumb(return_address) ? (word >> 16 & 0xff87) == 0x4780
                                                 : (word & 0x0ffffff0) == 0x012fff30;

    return blx_register || arch_direct_callee(return_address) || follows_link(return_address - 4);
}

/* The pushed registers and the value given to fp say where things are, for gcc (fp points at the
 * saved lr), clang (at the saved fp) and APCS frames (at the saved pc) alike. Thumb code points its
 * frame pointer at its locals, so it has no chain to follow. */
Bool arch_frame_layout(Addr entry, Addr end, FrameLayout *layout)
{
    enum { FP = 11, LR = 14 };
    UInt pushed = 0;

    if (is_thumb(end))
        return False;
    for (const UInt *word = (const UInt *)(entry & ~3U); (Addr)(word + 1) <= end; word++) {
        Int fp_above_sp = -1;

        if (*word >> 16 == 0xe92d) /* push */
            pushed = *word & 0xffff;
        else if (*word >> 8 == 0xe28db0) /* add fp, sp, #n */
            fp_above_sp = (Int)(*word & 0xff);
        else if (*word == 0xe1a0b00d) /* mov fp, sp */
            fp_above_sp = 0;
        else if (*word == 0xe24cb004) /* sub fp, ip, #4 */
            fp_above_sp = 4 * __builtin_popcount(pushed) - 4;

        if (fp_above_sp >= 0 && (pushed >> FP & pushed >> LR & 1)) {
            layout->saved_fp = 4 * __builtin_popcount(pushed & ((1 << FP) - 1)) - fp_above_sp;
            layout->return_address = 4 * __builtin_popcount(pushed & ((1 << LR) - 1)) - fp_above_sp;
            return True;
        }
    }
    return False;
}

Addr arch_thread_pointer(ThreadId thread)
{
    return state_of(thread)->guest.guest_TPIDRURO;
}

void arch_repeat_syscall(ThreadId thread, UWord number, UWord first_argument)
{
    Addr ip = VG_(get_IP)(thread);

    (void)number;
    *register_at(state_of(thread), ARCH_RESULT) = first_argument;
    *register_at(state_of(thread), ARCH_IP) = ip - (is_thumb(ip) ? 2 : 4);
}
