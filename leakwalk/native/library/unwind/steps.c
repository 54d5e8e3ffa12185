#include "native/library/unwind/steps.h"

static bool read_address(Readable *known, Addr at, Addr *address)
{
    if (!readable_has(known, at))
        return false;
    *address = *(const Addr *)at;
    return *address != 0 && IS_WORD_ALIGNED(*address);
}

bool step_make(Step *step, Readable *known, const Frame *frame, Rule rule, Addr link_at)
{
    unsigned which_fp = FRAME_POINTERS > 1 && rule.kind == RULE_BY_FP_2;
    bool is_realigned = rule.kind == RULE_REALIGNED;
    Addr size = rule.size * sizeof(Addr), fp = 0;

    if (rule.kind > RULE_REALIGNED ||
        (rule.kind != RULE_BY_SP && !read_address(known, frame->fps_at[which_fp], &fp)))
        return false;

    Addr top = (fp ? fp : frame->sp) + size;

    if (is_realigned && !read_address(known, fp - size, &top))
        return false;

    Addr return_at = rule.return_at ? top - rule.return_at * sizeof(Addr) : link_at;

    if ((rule.return_at && return_at < frame->sp) || !readable_has(known, return_at))
        return false;
    for (unsigned i = 0; i < FRAME_POINTERS; i++) {
        if (rule_fp_at(rule, i) && !readable_has(known, top - rule_fp_at(rule, i) * sizeof(Addr)))
            return false;
    }
    *step = (Step){frame->pc, frame->sp, step, top, return_at, .fp = fp, .which_fp = which_fp};
    for (unsigned i = 0; i < FRAME_POINTERS; i++)
        step->fps_at[i] = rule_fp_at(rule, i) ? top - rule_fp_at(rule, i) * sizeof(Addr) : 0;
    if (is_realigned) {
        step->top_below_fp = size;
        step->fps_at[0] = fp;
    }
    return true;
}
