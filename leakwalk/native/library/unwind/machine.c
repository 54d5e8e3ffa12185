#include "native/library/unwind/machine.h"

#include <signal.h>

#include "native/library/unwind/arm_code.h"

#if defined __x86_64__ || defined __i386__

#ifdef __x86_64__
enum { SAVED_PC = REG_RIP, SAVED_SP = REG_RSP, SAVED_FP = REG_RBP };
#else
enum { SAVED_PC = REG_EIP, SAVED_SP = REG_ESP, SAVED_FP = REG_EBP };
#endif

/* Of the instruction `ff /2`, from the two bytes after the ff. */
static unsigned indirect_call_size(uint8_t modrm, uint8_t sib)
{
    unsigned mode = modrm >> 6;
    bool has_sib = mode != 3 && (modrm & 7) == 4;
    bool has_no_base = mode == 0 && ((has_sib ? sib : modrm) & 7) == 5;

    return 2 + has_sib + (mode == 1 ? 1 : mode == 2 || has_no_base ? 4 : 0);
}

bool machine_follows_indirect_call(Readable *known, Addr address)
{
    enum { LONGEST = 7 };
    uint8_t code[LONGEST + 1];

    if (!readable_copy(known, code, address - LONGEST, sizeof code))
        return false;
    for (unsigned size = 2; size <= LONGEST; size++) {
        const uint8_t *call = &code[LONGEST - size];

        if (call[0] == 0xff && (call[1] >> 3 & 7) == 2 &&
            indirect_call_size(call[1], call[2]) == size)
            return true;
    }
    return false;
}

bool machine_follows_call(Readable *known, Addr address)
{
    uint8_t code;

    return (readable_copy(known, &code, address - 5, 1) && code == 0xe8) ||
           machine_follows_indirect_call(known, address);
}

bool machine_interrupted(Readable *known, FrameRuleKind kind, Addr sp, Interrupted *result)
{
    /* On x86 the handler's arguments come first, and then the siginfo_t if there is one. */
    Addr context = sizeof(Addr) == 8 ? sp : sp + 3 * sizeof(Addr) + sizeof(siginfo_t);
    Addr at = kind == RULE_SIGNAL ? sp + sizeof(Addr) : context + offsetof(ucontext_t, uc_mcontext);
    gregset_t saved;

    if (!readable_copy(known, saved, at, sizeof saved))
        return false;
    *result = (Interrupted){
        .frame = {saved[SAVED_PC], saved[SAVED_SP], {at + SAVED_FP * sizeof(Addr)}},
        .as_return = saved[SAVED_PC] + 1,
        .is_readable = true,
    };
    return true;
}

Addr machine_coroutine_return(const ucontext_t *context)
{
    return *(const Addr *)context->uc_mcontext.gregs[SAVED_SP];
}

#elif defined __aarch64__

static uint32_t instruction_before(Readable *known, Addr address)
{
    uint32_t code;

    return address % 4 == 0 && readable_copy(known, &code, address - 4, 4) ? code : 0;
}

/* blr, with or without authentication. */
bool machine_follows_indirect_call(Readable *known, Addr address)
{
    return (instruction_before(known, address) & 0xfefff000) == 0xd63f0000;
}

/* Or bl. */
bool machine_follows_call(Readable *known, Addr address)
{
    return machine_follows_indirect_call(known, address) ||
           instruction_before(known, address) >> 26 == 0x25;
}

bool machine_interrupted(Readable *known, FrameRuleKind kind, Addr sp, Interrupted *result)
{
    Addr at = sp + sizeof(siginfo_t) + offsetof(ucontext_t, uc_mcontext.regs[29]);
    struct {
        Addr fp, link, sp, pc;
    } saved;

    (void)kind;
    if (!readable_copy(known, &saved, at, sizeof saved))
        return false;
    *result = (Interrupted){{saved.pc, saved.sp, {at}}, at + sizeof(Addr), saved.pc + 4, true};
    return true;
}

Addr machine_coroutine_return(const ucontext_t *context)
{
    return context->uc_mcontext.regs[30];
}

#else

bool machine_follows_call(Readable *known, Addr address)
{
    uint32_t code;

    return readable_copy(known, &code, (address & ~1UL) - 4, 4) && arm_ends_in_call(code, address);
}

bool machine_interrupted(Readable *known, FrameRuleKind kind, Addr sp, Interrupted *result)
{
    enum { THUMB_STATE = 0x20, IT_STATE = 0x0600fc00 };
    Addr at =
        sp + (kind == RULE_SIGNAL ? 0 : sizeof(siginfo_t)) + offsetof(ucontext_t, uc_mcontext);
    mcontext_t saved;

    if (!readable_copy(known, &saved, at, sizeof saved))
        return false;

    Addr pc = saved.arm_pc | ((saved.arm_cpsr & THUMB_STATE) != 0);
    Addr r7_at = at + offsetof(mcontext_t, arm_r7);
    Addr r11_at = at + offsetof(mcontext_t, arm_fp);

    *result = (Interrupted){
        .frame = {pc, saved.arm_sp, {r7_at, r11_at}},
        .link_at = at + offsetof(mcontext_t, arm_lr),
        .as_return = pc + (pc & 1 ? 2 : 4),
        .is_readable = !(saved.arm_cpsr & IT_STATE),
    };
    return true;
}

Addr machine_coroutine_return(const ucontext_t *context)
{
    return context->uc_mcontext.arm_lr;
}

#endif
