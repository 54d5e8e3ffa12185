/* Jumps only go forwards, so one pass finds what can be in the accumulator at each instruction. The
 * index register and the scratch words are taken to be unknown. */
#include "native/attach/filter_program.h"

#include <linux/seccomp.h>

typedef struct {
    enum { UNREACHED, KNOWN, UNKNOWN } kind;
    uint32_t value;
} Value;

static const Value unknown = {UNKNOWN, 0};

static void reach(Value *there, Value value)
{
    bool agrees = there->kind == value.kind && there->value == value.value;

    *there = there->kind == UNREACHED || agrees ? value : unknown;
}

static Value accumulator_after(struct sock_filter step, Value before, uint32_t architecture,
                               uint32_t number)
{
    switch (step.code) {
    case BPF_LD | BPF_W | BPF_ABS:
        return step.k == offsetof(struct seccomp_data, nr)     ? (Value){KNOWN, number}
               : step.k == offsetof(struct seccomp_data, arch) ? (Value){KNOWN, architecture}
                                                               : unknown;
    case BPF_ALU | BPF_AND | BPF_K:
        return (Value){before.kind, before.value & step.k};
    case BPF_ST:
        return before;
    default:
        return unknown;
    }
}

static bool can_go(struct sock_filter jump, Value accumulator, bool way)
{
    uint32_t value = accumulator.value;
    unsigned test = BPF_OP(jump.code);

    if (accumulator.kind != KNOWN || BPF_SRC(jump.code) != BPF_K)
        return true;
    return way == (test == BPF_JEQ   ? value == jump.k
                   : test == BPF_JGT ? value > jump.k
                   : test == BPF_JGE ? value >= jump.k
                                     : (value & jump.k) != 0);
}

/* The kernel kills for an action that it does not know. */
static bool kills(struct sock_filter step)
{
    enum { ASK_SUPERVISOR = 0x7fc00000 };
    uint32_t action = step.k & ~SECCOMP_RET_DATA;

    return BPF_RVAL(step.code) != BPF_K ||
           (action != SECCOMP_RET_ALLOW && action != SECCOMP_RET_LOG &&
            action != SECCOMP_RET_ERRNO && action != SECCOMP_RET_TRACE && action != ASK_SUPERVISOR);
}

bool filter_program_may_kill(const struct sock_filter *program, size_t length,
                             uint32_t architecture, uint32_t number)
{
    /* The last is for every way out of the program. */
    Value values[BPF_MAXINSNS + 1] = {{KNOWN, 0}};

    for (size_t i = 0; i < length; i++) {
        struct sock_filter step = program[i];
        Value *next = &values[i + 1];
        size_t farthest = length - i - 1;

        if (values[i].kind == UNREACHED)
            continue;
        if (BPF_CLASS(step.code) == BPF_RET) {
            if (kills(step))
                return true;
        } else if (step.code == (BPF_JMP | BPF_JA)) {
            reach(next + MIN(step.k, farthest), values[i]);
        } else if (BPF_CLASS(step.code) == BPF_JMP) {
            if (can_go(step, values[i], true))
                reach(next + MIN(step.jt, farthest), values[i]);
            if (can_go(step, values[i], false))
                reach(next + MIN(step.jf, farthest), values[i]);
        } else {
            reach(next, accumulator_after(step, values[i], architecture, number));
        }
    }
    return values[length].kind != UNREACHED;
}
