#include "native/unwind/unwind.h"

#include <string.h>

#include "native/unwind/rule_cache.h"
#include "native/unwind/rule_finder.h"
#include "native/unwind/steps.h"

/* What one stack leaves for the next. These are not in thread-local storage, since a library that
 * is loaded late can have very little of that. A thread borrows one, and mostly the same. */
typedef struct {
    bool is_taken;
    unsigned generation;
    Readable readable;
    Steps steps __attribute__((aligned(64)));
} Desk;

static RuleCache cache;
static Desk desks[64];
static unsigned generation, thread_count;
static __thread unsigned usual_desk __attribute__((tls_model("initial-exec")));

void unwind_init(void)
{
    rule_finder_init();
}

void unwind_forget_code(void)
{
    rule_cache_clear(&cache);
    __atomic_add_fetch(&generation, 1, __ATOMIC_RELAXED);
}

static inline Rule rule_for(Readable *readable, Addr address)
{
    Rule rule = rule_cache_find(&cache, address);

    if (UNLIKELY(rule.kind == RULE_NONE)) {
        rule = rule_at_return(readable, address);
        rule_cache_add(&cache, address, rule);
    }
    return rule;
}

/* The way that handles every frame. The first `count` addresses are already stored. */
static Unwound finish(Readable *readable, Frame frame, Addr *returns, unsigned count, unsigned most)
{
    while (count < most) {
        Rule rule = rule_for(readable, frame.pc);
        Addr link_at = 0;
        Interrupted place;
        Step step;

        if (rule.kind >= RULE_SIGNAL &&
            machine_interrupted(readable, rule.kind, frame.sp, &place)) {
            rule = rule_at_interruption(&place);
            frame = place.frame;
            frame.pc = place.as_return;
            link_at = place.link_at;
        }
        if (rule.kind < RULE_NO_CALL)
            returns[count++] = frame.pc;
        if (rule.kind == RULE_FIRST || rule.kind == RULE_COROUTINE)
            return (Unwound){count, true};
        if (!step_make(&step, readable, &frame, rule, link_at))
            break;
        step_take(&step, &frame);
    }
    return (Unwound){count, false};
}

/* The quick way, as far as plain calls lead. */
static inline Unwound follow_steps(Desk *desk, Frame frame, Addr *returns, unsigned most)
{
    Step *first = steps_place(&desk->steps, &frame), **next = &first;

    for (unsigned count = 0; count < most; count++) {
        Step *step = *next;

        returns[count] = frame.pc;
        if (UNLIKELY(!step_fits(step, &frame)))
            step = *next = steps_place(&desk->steps, &frame);
        if (UNLIKELY(!step_fits(step, &frame))) {
            Rule rule = rule_for(&desk->readable, frame.pc);

            if (rule.kind == RULE_FIRST)
                return (Unwound){count + 1, true};

            Frame copy = frame; /* Lets `frame` stay in registers. */

            if (!step_make(step, &desk->readable, &copy, rule, 0))
                return finish(&desk->readable, copy, returns, count, most);
        }
        step_take(step, &frame);
        next = &step->next;
    }
    return (Unwound){most, false};
}

static Desk *take_desk(void)
{
    if (UNLIKELY(usual_desk == 0))
        usual_desk = __atomic_add_fetch(&thread_count, 1, __ATOMIC_RELAXED);
    for (unsigned tries = 0; tries < COUNT_OF(desks); tries++, usual_desk++) {
        Desk *desk = &desks[usual_desk % COUNT_OF(desks)];

        if (LIKELY(!__atomic_test_and_set(&desk->is_taken, __ATOMIC_ACQUIRE)))
            return desk;
    }
    return NULL;
}

static __attribute__((noinline)) Unwound without_desk(Frame frame, Addr *returns, unsigned most)
{
    Readable readable = {0};

    return finish(&readable, frame, returns, 0, most);
}

static Unwound unwind_from(Frame frame, Addr *returns, unsigned most)
{
    Desk *desk = take_desk();
    unsigned now = __atomic_load_n(&generation, __ATOMIC_RELAXED);

    if (UNLIKELY(!desk))
        return without_desk(frame, returns, most);
    if (UNLIKELY(desk->generation != now))
        memset(&desk->steps, 0, sizeof desk->steps);
    desk->generation = now;

    Unwound result = follow_steps(desk, frame, returns, most);

    __atomic_clear(&desk->is_taken, __ATOMIC_RELEASE);
    return result;
}

#ifdef __arm__

/* No builtin gives the caller's r7 and r11, so the entry saves them before any C code runs. Its
 * own arguments stay in r0 to r2, of which the first is the place for the result. */
static __attribute__((used, noinline)) Unwound
entered(Addr *returns, unsigned most, const Addr saved[4]) __asm__("unwind_entered");
static Unwound entered(Addr *returns, unsigned most, const Addr saved[4])
{
    Frame frame = {saved[3], (Addr)&saved[4], {(Addr)&saved[1], (Addr)&saved[2]}};

    return unwind_from(frame, returns, most);
}

__attribute__((naked, noinline)) Unwound unwind_callers(Addr *returns __attribute__((unused)),
                                                        unsigned most __attribute__((unused)))
{
    __asm__("push {r4, r7, r11, lr}\n"
            "mov r3, sp\n"
            "bl unwind_entered\n"
            "pop {r4, r7, r11, pc}");
}

#else

__attribute__((noinline)) Unwound unwind_callers(Addr *returns, unsigned most)
{
    /* To ask for the frame's address gives this function a frame pointer, which points at the
     * caller's. */
    Frame frame = {machine_plain_address((Addr)__builtin_return_address(0)),
                   (Addr)__builtin_dwarf_cfa(),
                   {(Addr)__builtin_frame_address(0)}};
    Unwound result = unwind_from(frame, returns, most);

    __asm__ volatile("" ::: "memory"); /* A tail call would give up the frame. */
    return result;
}

#endif
