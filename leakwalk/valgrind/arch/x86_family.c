/* amd64 and x86, which encode calls and prologues alike. */
#include "valgrind/arch/arch.h"

#include "valgrind/platform/registers.h"

enum {
    CALL_DIRECT = 0xe8,
    CALL_DIRECT_LENGTH = 5,
    GROUP_5 = 0xff, /* Opcode extension 2 is the indirect call. */
    LONGEST_CALL = 7,
    PUSH_FP = 0x55,
    POP_FIRST = 0x58,
    REX_W = 0x48,
    SYSCALL_LENGTH = 2,
};

static Bool is_prefix(UChar byte)
{
    return byte == 0x66 || byte == 0x67 || byte == 0xf2 || byte == 0x2e || byte == 0x3e ||
           (sizeof(Addr) == 8 && (byte & 0xf0) == 0x40);
}

static Addr relative_target(Addr next)
{
    return next + (Addr)(Word)((const Int *)next)[-1];
}

/* A call to a pop fetches an address, and nothing returns to it. */
static Bool starts_with_pop(Addr code)
{
    return program_can_read(code, 1) && (*(const UChar *)code & 0xf8) == POP_FIRST;
}

Bool arch_is_call(Instruction instruction, IRJumpKind kind)
{
    const UChar *opcode = (const UChar *)instruction.address;
    Addr next = instruction.address + instruction.length;

    while (is_prefix(*opcode))
        opcode++;
    if (*opcode != CALL_DIRECT)
        return kind == Ijk_Call;
    return (Addr)opcode + CALL_DIRECT_LENGTH == next && !starts_with_pop(relative_target(next));
}

/* The length of a ModRM byte with the index byte and displacement that it asks for. */
static Int operand_length(const UChar *modrm)
{
    Int mode = modrm[0] >> 6;
    Bool indexed = mode != 3 && (modrm[0] & 7) == 4;
    Bool absolute = mode == 0 && (modrm[indexed] & 7) == 5;

    return 1 + indexed + (mode == 1 ? 1 : mode == 2 || absolute ? 4 : 0);
}

Addr arch_direct_callee(Addr return_address)
{
    const UChar *call = (const UChar *)return_address - CALL_DIRECT_LENGTH;

    if (!program_can_read((Addr)call, CALL_DIRECT_LENGTH) || *call != CALL_DIRECT)
        return 0;
    return relative_target(return_address);
}

/* The callee moves the top of the stack to a register, and returns. */
Bool arch_call_fetches_address(Instruction call)
{
    const UChar *code = (const UChar *)arch_direct_callee(call.address + call.length);

    return code && program_can_read((Addr)code, 4) && code[0] == 0x8b && (code[1] & 0xc7) == 0x04 &&
           code[2] == 0x24 && code[3] == 0xc3;
}

Bool arch_follows_call(Addr return_address)
{
    if (!program_can_read(return_address - LONGEST_CALL, LONGEST_CALL + 1))
        return False;
    for (Int length = 2; length <= LONGEST_CALL; length++) {
        const UChar *call = (const UChar *)return_address - length;

        if (call[0] == GROUP_5 && (call[1] >> 3 & 7) == 2 && operand_length(call + 1) == length - 1)
            return True;
    }
    Addr callee = arch_direct_callee(return_address);
    return callee && program_can_read(callee, 1);
}

/* A short call over a pause, and then a store to the top of the stack. gcc gives its thunks no
 * size, so Valgrind has no symbols for them. */
Addr arch_retpoline_start(Addr return_instruction)
{
    enum { LONGEST = 32, SHORTEST = 10 };
    static const UChar after_short_call[] = {0, 0, 0, 0xf3, 0x90};
    const UChar *end = (const UChar *)return_instruction;

    if (return_instruction % VKI_PAGE_SIZE < LONGEST &&
        !program_can_read((Addr)end - LONGEST, LONGEST))
        return 0;
    if (end[-3] != 0x89 || (end[-2] & 0xc7) != 0x04 || end[-1] != 0x24)
        return 0;
    for (const UChar *call = end - SHORTEST; call >= end - LONGEST; call--) {
        if (*call == CALL_DIRECT &&
            !VG_(memcmp)(call + 2, after_short_call, sizeof after_short_call))
            return (Addr)call;
    }
    return 0;
}

static Bool copies_sp_to_fp(const UChar *code)
{
    return (sizeof(Addr) == 4 || code[-1] == REX_W) &&
           ((code[0] == 0x89 && code[1] == 0xe5) || (code[0] == 0x8b && code[1] == 0xec));
}

static Bool lowers_sp(const UChar *code)
{
    return (code[0] == 0x83 || code[0] == 0x81) && code[1] == 0xec;
}

/* Other instructions may be scheduled between the push and the move. If one of them lowers the
 * stack pointer, the register points at a local buffer and not at the caller's state. */
Bool arch_frame_layout(Addr entry, Addr end, FrameLayout *layout)
{
    enum { LONGEST_GAP = 32 };
    const UChar *push = NULL;

    *layout = (FrameLayout){.saved_fp = 0, .return_address = sizeof(Addr)};
    for (const UChar *code = (const UChar *)entry; (Addr)code + 2 <= end; code++) {
        if (*code == PUSH_FP)
            push = code;
        else if (lowers_sp(code))
            return False;
        else if (push && code - push <= LONGEST_GAP && copies_sp_to_fp(code))
            return True;
    }
    return False;
}

Addr arch_thread_pointer(ThreadId thread)
{
    const VexGuestArchState *guest = &state_of(thread)->guest;

#ifdef VGA_amd64
    return guest->guest_FS_CONST;
#else
    if (!guest->guest_GDT || !guest->guest_GS)
        return 0;
    const VexGuestX86SegDescr *segment =
        (VexGuestX86SegDescr *)(Addr)guest->guest_GDT + (guest->guest_GS >> 3);
    return segment->LdtEnt.Bits.BaseLow | segment->LdtEnt.Bits.BaseMid << 16 |
           (Addr)segment->LdtEnt.Bits.BaseHi << 24;
#endif
}

void arch_repeat_syscall(ThreadId thread, UWord number, UWord first_argument)
{
    (void)first_argument;
    *register_at(state_of(thread), ARCH_RESULT) = number;
    *register_at(state_of(thread), ARCH_IP) = VG_(get_IP)(thread) - SYSCALL_LENGTH;
}
