#include "valgrind/arch/arch.h"

#include "valgrind/platform/registers.h"

static Bool is_bl(UInt word)
{
    return word >> 26 == 0x25;
}

static Bool is_blr(UInt word)
{
    return (word & 0xfffffc1f) == 0xd63f0000;
}

/* VEX tags a plain b as a call too. */
Bool arch_is_call(Instruction instruction, IRJumpKind kind)
{
    UInt word = *(const UInt *)instruction.address;

    return kind == Ijk_Call && (is_bl(word) || is_blr(word));
}

static UInt word_before(Addr address)
{
    return address % 4 == 0 && program_can_read(address - 4, 4) ? ((const UInt *)address)[-1] : 0;
}

Bool arch_call_fetches_address(Instruction call)
{
    (void)call;
    return False;
}

Bool arch_follows_call(Addr return_address)
{
    UInt word = word_before(return_address);

    return is_bl(word) || is_blr(word);
}

Addr arch_direct_callee(Addr return_address)
{
    UInt word = word_before(return_address);

    return is_bl(word) ? return_address - 4 + (Addr)(Word)((Int)(word << 6) >> 4) : 0;
}

Bool arch_frame_layout(Addr entry, Addr end, FrameLayout *layout)
{
    *layout = (FrameLayout){.saved_fp = 0, .return_address = 8};
    for (const UInt *word = (const UInt *)entry; (Addr)(word + 1) <= end; word++) {
        if ((*word & 0xffc003ff) == 0x910003fd) /* add x29, sp, #n */
            return True;
    }
    return False;
}

Addr arch_thread_pointer(ThreadId thread)
{
    return state_of(thread)->guest.guest_TPIDR_EL0;
}

void arch_repeat_syscall(ThreadId thread, UWord number, UWord first_argument)
{
    (void)number;
    *register_at(state_of(thread), ARCH_RESULT) = first_argument;
    *register_at(state_of(thread), ARCH_IP) = VG_(get_IP)(thread) - 4;
}
