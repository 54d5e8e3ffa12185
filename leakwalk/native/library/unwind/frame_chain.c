#include "native/library/unwind/frame_chain.h"

#include <string.h>

/* On ARM it is r11. */
enum { CHAIN_FP = FRAME_POINTERS - 1 };

#define WORD sizeof(Addr)

static Addr word_at(Readable *known, Addr at)
{
    return at && IS_WORD_ALIGNED(at) && readable_has(known, at) ? *(const Addr *)at : 0;
}

/* Where cgo has put the goroutine, and how deep its stack is, from the stack pointer. */
typedef struct {
    uint8_t goroutine, depth;
} CgoSlots;

#if defined __x86_64__

/* The code after the call takes them back: mov G(%rsp),%rdi; mov 8(%rdi),%rsi; sub D(%rsp),%rsi */
static bool find_cgo_slots(Readable *known, Addr address, CgoSlots *slots)
{
    enum { FARTHEST = 16, LENGTH = 14 };

    if (!readable_has(known, address) || !readable_has(known, address + FARTHEST + LENGTH))
        return false;
    for (const uint8_t *code = (const uint8_t *)address; (Addr)code <= address + FARTHEST; code++) {
        if (!memcmp(code, "\x48\x8b\x7c\x24", 4) &&
            !memcmp(code + 5, "\x48\x8b\x77\x08\x48\x2b", 6)) {
            *slots = (CgoSlots){code[4], code[11] == 0x74 ? code[13] : 0};
            return true;
        }
    }
    return false;
}

#elif defined __aarch64__

/* mov x9, x0; ldr x28, [sp] */
static bool find_cgo_slots(Readable *known, Addr address, CgoSlots *slots)
{
    uint32_t code[2];

    *slots = (CgoSlots){0, WORD};
    return readable_copy(known, code, address, sizeof code) && code[0] == 0xaa0003e9 &&
           code[1] == 0xf94003fc;
}

#else

static bool find_cgo_slots(Readable *known, Addr address, CgoSlots *slots)
{
    (void)known, (void)address, (void)slots;
    return false;
}

#endif

bool chain_is_at_cgo_call(Readable *known, Addr address)
{
    return find_cgo_slots(known, address, &(CgoSlots){0});
}

/* A goroutine starts with the bounds of its stack. On amd64 the frame pointer is still Go's. */
Addr chain_enter_goroutine(Readable *known, Frame *frame, Addr *fp)
{
    CgoSlots slots;

    if (!find_cgo_slots(known, frame->pc, &slots))
        return 0;

    Addr goroutine = word_at(known, frame->sp + slots.goroutine);
    Addr depth = word_at(known, frame->sp + slots.depth);
    Addr start = word_at(known, goroutine), end = word_at(known, goroutine + WORD);

    if (!start || start >= end || depth > end - start)
        return 0;
    frame->sp = end - depth;
#ifdef __aarch64__
    *fp = frame->sp -= WORD;
    frame->fps_at[CHAIN_FP] = (Addr)fp;
#else
    (void)fp;
#endif
    return end;
}

bool chain_follow(Readable *known, Frame *frame, Addr end)
{
    Addr fp = *(const Addr *)frame->fps_at[CHAIN_FP];

    if (fp < frame->sp || fp >= end || !readable_has(known, fp) || !word_at(known, fp + WORD))
        return false;
    frame->pc = machine_plain_address(word_at(known, fp + WORD));
    frame->sp = fp + 2 * WORD;
    frame->fps_at[CHAIN_FP] = fp;
    return true;
}

/* Compiled code reaches generated code only through a pointer. */
bool chain_leave(Readable *known, Frame *frame, Rule rule)
{
#if defined __x86_64__ || defined __i386__
    (void)rule;
    return machine_follows_indirect_call(known, frame->pc);
#elif defined __aarch64__
    /* The two words can be anywhere in a frame, so the caller is found from its own pair. */
    Addr fp = *(const Addr *)frame->fps_at[CHAIN_FP];
    Addr sp = fp + rule_fp_at(rule, 0) * WORD - rule.size * WORD;

    if (!machine_follows_indirect_call(known, frame->pc))
        return false;
    if (rule.kind != RULE_BY_SP)
        return true;
    if (!rule_fp_at(rule, 0) || sp < frame->sp)
        return false;
    frame->sp = sp;
    return true;
#else
    /* Here nothing says where the caller's stack pointer was. */
    (void)known, (void)frame, (void)rule;
    return false;
#endif
}
