#include "native/unwind/unwind.h"

#include "native/unwind/rule_cache.h"
#include "native/unwind/rule_finder.h"

static RuleCache cache;
static __thread Readable known __attribute__((tls_model("initial-exec")));

void unwind_init(void)
{
    rule_finder_init();
}

void unwind_forget_code(void)
{
    rule_cache_clear(&cache);
}

static inline bool read_word(Addr address, Addr *word)
{
    if (UNLIKELY(!IS_WORD_ALIGNED(address) || !readable_has(&known, address)))
        return false;
    *word = *(const Addr *)address;
    return true;
}

static inline bool step(Frame *frame, Rule rule, Addr link)
{
    Addr top = frame->sp, fp = 0;

    if (rule.kind != RULE_BY_SP &&
        !read_word(frame->fps_at[(rule.kind == RULE_BY_FP_2) % FRAME_POINTERS], &top))
        return false;
    if (rule.kind == RULE_REALIGNED) {
        frame->fps_at[0] = fp = top;
        if (!read_word(fp - rule.size * sizeof(Addr), &top))
            return false;
    } else {
        top += rule.size * sizeof(Addr);
    }
    if (top < frame->sp ||
        (rule.return_at && !read_word(top - rule.return_at * sizeof(Addr), &link)))
        return false;
    for (unsigned i = 0; i < FRAME_POINTERS; i++) {
        if (rule_fp_at(rule, i))
            frame->fps_at[i] = top - rule_fp_at(rule, i) * sizeof(Addr);
    }
    frame->pc = machine_plain_address(link);
    frame->sp = top;
    return true;
}

__attribute__((noinline)) Unwound unwind_callers(Addr *returns, unsigned most)
{
    Frame frame = {machine_plain_address((Addr)__builtin_return_address(0)),
                   (Addr)__builtin_dwarf_cfa(),
                   {(Addr)__builtin_frame_address(0)}};
    unsigned count = 0;

    while (count < most) {
        Rule rule = rule_cache_find(&cache, frame.pc);
        Interrupted place = {0};

        if (rule.kind == RULE_NONE) {
            rule = rule_at_return(&known, frame.pc);
            rule_cache_add(&cache, frame.pc, rule);
        }
        if (rule.kind >= RULE_SIGNAL && machine_interrupted(&known, rule.kind, frame.sp, &place)) {
            rule = rule_at_interruption(&place);
            frame = place.frame;
            frame.pc = place.as_return;
        }
        if (rule.kind < RULE_NO_CALL)
            returns[count++] = frame.pc;
        if (rule.kind >= RULE_UNKNOWN || !step(&frame, rule, place.link))
            return (Unwound){count, rule.kind == RULE_FIRST || rule.kind == RULE_COROUTINE};
    }
    return (Unwound){count, false};
}
