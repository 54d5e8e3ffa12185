#include "native/library/unwind/unwind.h"

#include <string.h>

#include "native/library/unwind/frame_chain.h"
#include "native/library/unwind/rule_cache.h"

static RuleCache cache;
static unsigned generation;

void unwind_init(void)
{
    rule_finder_init();
}

void unwind_forget_code(void)
{
    rule_cache_clear(&cache);
    __atomic_add_fetch(&generation, 1, __ATOMIC_RELAXED);
}

static inline Rule rule_for(RuleFinder *finder, Addr address)
{
    Rule rule = rule_cache_find(&cache, address);

    if (UNLIKELY(rule.kind == RULE_NONE)) {
        rule = rule_at_return(finder, address);
        rule_cache_add(&cache, address, rule);
    }
    return rule;
}

/* Puts the frames that were found after the first `kept` of the stack before. */
static inline void store(Unwinder *unwinder, unsigned kept, unsigned found, bool is_whole)
{
    unsigned same = kept;
    unsigned plain = kept;

    for (unsigned at = kept; found-- > 0; at++) {
        const FoundFrame *frame = &unwinder->found[found];

        same += (same == at) & (unwinder->returns[at] == frame->pc);
        plain += (plain == at) & !frame->fp_at;
        unwinder->returns[at] = frame->pc;
        unwinder->sps[at] = frame->sp;
        unwinder->return_places[at] = frame->return_at;
        kept++;
    }
    unwinder->count = kept;
    unwinder->is_whole = is_whole;
    unwinder->plain = plain;
    unwinder->unchanged = MIN(unwinder->unchanged, same);
}

/* Gives whether it has reached the goroutine's first function, whose caller is made up. */
static bool follow_goroutine(Unwinder *unwinder, unsigned *count)
{
    Readable *known = &unwinder->finder.readable;
    Frame *frame = &unwinder->frame;
    Addr end = chain_enter_goroutine(known, frame, &unwinder->goroutines_fp);

    while (*count < UNWIND_MOST_CALLS && chain_follow(known, frame, end)) {
        if (rule_for(&unwinder->finder, frame->pc).kind != RULE_NO_TABLE)
            return chain_has_ended(frame);
        unwinder->found[(*count)++] = (FoundFrame){.pc = frame->pc, .sp = frame->sp};
    }
    return false;
}

/* A 32-bit process can have its stack at the very end of its addresses. */
static Addr farthest_caller(const Frame *frame)
{
    enum { LARGEST_FRAME = 256 << 10 };

    return frame->sp + MIN(LARGEST_FRAME, ~frame->sp);
}

/* Goes from a frame that has no rule to the next that has one, or else gives false.
 *
 * Compiled code with no table seldom keeps a frame pointer, and the JVM's interpreter is returned
 * to where it made no call. So such frames count only once a surer one has been reached. */
static bool follow_generated_code(Unwinder *unwinder, unsigned *count, Rule rule)
{
    Readable *known = &unwinder->finder.readable;
    Frame *frame = &unwinder->frame;
    bool is_generated = rule.kind == RULE_GENERATED;

    unwinder->has_generated_code |= is_generated;
    for (unsigned found = *count;
         found < UNWIND_MOST_CALLS && chain_follow(known, frame, farthest_caller(frame));) {
        rule = rule_for(&unwinder->finder, frame->pc);
        if (rule.kind <= RULE_REALIGNED) {
            if (!is_generated || !chain_leave(known, frame, rule))
                return false;
            *count = found;
            return true;
        }
        if (rule.kind != RULE_GENERATED && rule.kind != RULE_NO_TABLE && rule.kind != RULE_NO_CALL)
            return false;
        unwinder->found[found++] = (FoundFrame){.pc = frame->pc, .sp = frame->sp};
        if (rule.kind == RULE_GENERATED) {
            unwinder->has_generated_code = is_generated = true;
            *count = found;
        }
    }
    return false;
}

/* The way that handles every frame. `count` are already found, and the next is in `unwinder`. */
static __attribute__((noinline)) void finish(Unwinder *unwinder, unsigned count)
{
    RuleFinder *finder = &unwinder->finder;
    Frame *frame = &unwinder->frame;
    Interrupted *place = &unwinder->interrupted;
    bool is_whole = false;

    while (count < UNWIND_MOST_CALLS) {
        Rule rule = rule_for(finder, frame->pc);
        Addr link_at = 0;

        if (rule.kind >= RULE_SIGNAL &&
            machine_interrupted(&finder->readable, rule.kind, frame->sp, place)) {
            rule = rule_at_interruption(finder, place);
            *frame = place->frame;
            frame->pc = place->as_return;
            link_at = place->link_at;
        }
        if (rule.kind < RULE_NO_CALL)
            unwinder->found[count++] = (FoundFrame){.pc = frame->pc, .sp = frame->sp};
        if ((rule.kind == RULE_GENERATED || rule.kind == RULE_NO_TABLE) &&
            follow_generated_code(unwinder, &count, rule))
            continue;
        is_whole = rule.kind == RULE_FIRST || rule.kind == RULE_COROUTINE ||
                   (rule.kind == RULE_CGO && follow_goroutine(unwinder, &count));
        if (is_whole || !step_make(&unwinder->step, &finder->readable, frame, rule, link_at))
            break;
        step_take(&unwinder->step, frame);
    }
    store(unwinder, 0, count, is_whole);
    unwinder->plain = 0;
}

/* Takes the place of a plain frame in the stack before. Gives that of the innermost one, from there
 * out, whose return address has changed since, or else 0. */
static inline unsigned innermost_change(const Unwinder *unwinder, unsigned at)
{
#pragma GCC unroll 4
    for (; at > 0; at--) {
        if (machine_plain_address(*(const Addr *)unwinder->return_places[at]) !=
            unwinder->returns[at - 1])
            break;
    }
    return at;
}

/* The quick way, as far as ordinary calls lead. Once it meets a plain frame of the stack before, it
 * only has to look at the return addresses from there out. */
static inline void follow_steps(Unwinder *unwinder, Frame frame)
{
    Step *first = steps_place(&unwinder->steps, &frame), **next = &first;
    unsigned known = unwinder->plain; /* How many of those may still be met. */

    for (unsigned count = 0; count < UNWIND_MOST_CALLS; count++) {
        while (known && unwinder->sps[known - 1] < frame.sp)
            known--;
        if (known && unwinder->sps[known - 1] == frame.sp &&
            unwinder->returns[known - 1] == frame.pc && known + count <= UNWIND_MOST_CALLS) {
            unsigned met = known;

            if (!(known = innermost_change(unwinder, met - 1))) {
                store(unwinder, met, count, true);
                return;
            }
        }

        Step *step = *next;
        if (UNLIKELY(!step_fits(step, &frame)))
            step = *next = steps_place(&unwinder->steps, &frame);
        if (UNLIKELY(!step_fits(step, &frame))) {
            Rule rule = rule_for(&unwinder->finder, frame.pc);

            if (rule.kind == RULE_FIRST) {
                unwinder->found[count] = (FoundFrame){frame.pc, .sp = frame.sp};
                store(unwinder, 0, count + 1, true);
                return;
            }
            unwinder->frame = frame; /* The copy lets `frame` stay in registers. */
            if (!step_make(step, &unwinder->finder.readable, &unwinder->frame, rule, 0)) {
                finish(unwinder, count);
                return;
            }
        }
        unwinder->found[count] = (FoundFrame){frame.pc, frame.sp, step->return_at, 0, 0};
        if (UNLIKELY(step->fp)) {
            unwinder->found[count].fp_at = step_fp_at(step, &frame);
            unwinder->found[count].top_at = step->top_below_fp ? step->fp - step->top_below_fp : 0;
        }
        step_take(step, &frame);
        next = &step->next;
    }
    finish(unwinder, UNWIND_MOST_CALLS);
}

void unwind_callers(Unwinder *unwinder)
{
    unsigned now = __atomic_load_n(&generation, __ATOMIC_RELAXED);
    const StackTop *top = &unwinder->top;
    Frame frame = {machine_plain_address(top->pc), .sp = top->sp};

    if (UNLIKELY(unwinder->generation != now)) {
        memset(&unwinder->steps, 0, sizeof unwinder->steps);
        unwinder->plain = 0;
        unwinder->generation = now;
    }
    unwinder->has_generated_code = false;
    for (unsigned i = 0; i < FRAME_POINTERS; i++)
        frame.fps_at[i] = (Addr)&top->fps[i];
    follow_steps(unwinder, frame);
}

typedef struct {
    const Addr *after;
    StackWord *end;
} WordList;

static inline void add_word(WordList *list, Addr place)
{
    const Addr *at = (const Addr *)place;

    if (at && !list->after)
        *list->end++ = (StackWord){at, *at};
    else if (at == list->after)
        list->after = NULL;
}

/* Frames that are not plain are never kept, so each of them is among those that were found. */
unsigned unwind_words(const Unwinder *unwinder, const Addr *after,
                      StackWord words[UNWIND_MOST_WORDS])
{
    WordList list = {after, words};

    if (!unwinder->plain)
        return UNWIND_NO_WORDS;
    for (unsigned at = unwinder->count - 1; at > 0; at--) {
        if (at >= unwinder->plain) {
            add_word(&list, unwinder->found[unwinder->count - 1 - at].fp_at);
            add_word(&list, unwinder->found[unwinder->count - 1 - at].top_at);
        }
        add_word(&list, unwinder->return_places[at]);
    }
    return list.after ? UNWIND_NO_WORDS : list.end - words;
}

#ifdef __arm__

/* No builtin gives the caller's r7 and r11. */
__attribute__((naked, noinline)) void unwind_mark(StackTop *top __attribute__((unused)))
{
    __asm__("mov r1, lr\n"
            "mov r2, sp\n"
            "stm r0, {r1, r2, r7, r11}\n"
            "bx lr");
}

#else

/* To ask for the frame's address gives this function a frame pointer, which points at the
 * caller's. */
__attribute__((noinline)) void unwind_mark(StackTop *top)
{
    *top = (StackTop){(Addr)__builtin_return_address(0),
                      (Addr)__builtin_dwarf_cfa(),
                      {*(const Addr *)__builtin_frame_address(0)}};
}

#endif
