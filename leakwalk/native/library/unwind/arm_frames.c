#include "native/library/unwind/arm_frames.h"

#include <string.h>

enum {
    MOST_WAITING = 1024,
    SEEN_BITS = 12,
    MOST_STEPS = 30000,
    MOST_CASES = 1024,
    LONGEST_FUNCTION = 64 * 1024,
    MOST_PROLOGUES = 3,
    MOST_EARLY_BYTES = 24, /* From a function's start to its `push {lr}`. */
};

/* What a register had when the search began, plus an offset. A base of 0 means "not known". */
typedef struct {
    uint32_t base : 4;
    int32_t offset : 28;
} Value;

enum { SAVED_R7, SAVED_R11, SAVED_LR, SAVED_COUNT };
static const uint8_t saved_registers[SAVED_COUNT] = {ARM_R7, ARM_R11, ARM_LR};

typedef struct {
    uint32_t pc;
    /* Only additions are followed, so a register can have a stale value. A compiler restores sp
     * only from one that it has just computed, or from the frame pointer. */
    Value values[ARM_REGISTERS];
    Value slots[SAVED_COUNT];
    uint16_t compared; /* The latest constant that was compared with, plus 1. */
    uint8_t it_state;
    uint8_t assumed; /* A condition that is taken to hold, until a branch depends on it. */
    bool has_link;   /* lr may still hold the return address. */
    bool is_after_call;
} Path;

typedef enum { GOES_ON, ENDS, ARRIVES } Outcome;

struct ArmSearch {
    const ArmCode *code;
    uint32_t goal; /* The return address, if it reads from a prologue, and otherwise 0. */
    unsigned steps, seen_count, first_waiting, waiting_count;
    bool has_moving_sp; /* Some path changes sp by an amount that the code does not show. */
    bool has_dispatch;
    Path dispatch; /* The first to end at a computed jump within the function. */
    uint32_t seen[1 << SEEN_BITS];
    Path waiting[MOST_WAITING];
};

const size_t arm_search_bytes = sizeof(ArmSearch);

static Value plus(Value value, int32_t offset)
{
    return (Value){value.base, (uint32_t)value.offset + offset};
}

static bool has_register(const ArmInstruction *instruction, unsigned number)
{
    return instruction->registers >> number & 1;
}

static bool pushes_link(const ArmInstruction *instruction)
{
    return instruction->operation == ARM_STORE && instruction->change < 0 &&
           has_register(instruction, ARM_LR);
}

static bool leaves(const ArmInstruction *instruction)
{
    return instruction->operation >= ARM_BRANCH ||
           (instruction->operation == ARM_LOAD && has_register(instruction, ARM_PC));
}

static bool changes_sp(const ArmInstruction *instruction)
{
    return instruction->change || instruction->to == ARM_SP;
}

/* Whether the return address is back in lr, so that the next function to be entered is a tail call.
 */
static bool has_popped_link(const Path *path)
{
    Value slot = path->slots[SAVED_LR], sp = path->values[ARM_SP];

    return slot.base && slot.base == sp.base && slot.offset < sp.offset;
}

/* Notes the address. It is also false once there is no room. */
static bool is_new(ArmSearch *search, uint32_t pc)
{
    unsigned slot = pc * 0x9e3779b1U >> (32 - SEEN_BITS);

    if (search->seen_count > COUNT_OF(search->seen) * 3 / 4)
        return false;
    for (; search->seen[slot]; slot = (slot + 1) % COUNT_OF(search->seen)) {
        if (search->seen[slot] == pc)
            return false;
    }
    search->seen[slot] = pc;
    search->seen_count++;
    return true;
}

/* A path that has just passed a call goes last, and any other first. */
static void put_aside(ArmSearch *search, const Path *path)
{
    if (search->waiting_count == MOST_WAITING)
        return;
    if (path->is_after_call) {
        search->waiting[(search->first_waiting + search->waiting_count) % MOST_WAITING] = *path;
    } else {
        search->first_waiting = (search->first_waiting + MOST_WAITING - 1) % MOST_WAITING;
        search->waiting[search->first_waiting] = *path;
    }
    search->waiting_count++;
}

static void branch(ArmSearch *search, Path path, uint32_t target)
{
    path.pc = target;
    path.it_state = 0;
    if (is_new(search, target))
        put_aside(search, &path);
}

/* The comparison before a table gives its length. Thumb's entries are distances, and ARM's are
 * branches. */
static void follow_table(ArmSearch *search, const Path *path, unsigned entry_size)
{
    for (uint32_t i = 0; i < path->compared; i++) {
        uint32_t entry = arm_read(search->code, path->pc - 1 + i * entry_size, entry_size);

        if (entry_size == 4)
            branch(search, *path, path->pc + 4 + 4 * i);
        else if (entry != UINT32_MAX && 2 * entry >= path->compared * entry_size)
            branch(search, *path, path->pc + 2 * entry);
    }
}

static void note_slots(Path *path, const ArmInstruction *instruction)
{
    for (unsigned i = 0; i < SAVED_COUNT; i++) {
        unsigned number = saved_registers[i] == ARM_LR && has_register(instruction, ARM_PC)
                              ? ARM_PC
                              : saved_registers[i];
        unsigned before = __builtin_popcount(instruction->registers & ((1U << number) - 1));

        if (has_register(instruction, number) &&
            (instruction->operation == ARM_LOAD || !path->slots[i].base))
            path->slots[i] = plus(path->values[ARM_SP], instruction->number + 4 * before);
    }
}

static Outcome run_transfer(ArmSearch *search, Path *path, const ArmInstruction *instruction)
{
    bool is_load = instruction->operation == ARM_LOAD;
    bool is_link = has_register(instruction, ARM_LR) || has_register(instruction, ARM_PC);

    if (search->goal) {
        if (is_link && instruction->change && path->slots[SAVED_LR].base)
            return ENDS;
        if (!is_load && instruction->change)
            note_slots(path, instruction);
    } else if (is_load) {
        note_slots(path, instruction);
        path->has_link &= !is_link;
    } else if (pushes_link(instruction)) {
        return ENDS;
    }
    path->values[ARM_SP] = plus(path->values[ARM_SP], instruction->change);
    if (is_load && has_register(instruction, ARM_SP))
        return ENDS;
    if (is_load && has_register(instruction, ARM_PC))
        return !search->goal && has_popped_link(path) ? ARRIVES : ENDS;
    return GOES_ON;
}

static Outcome run_jump(ArmSearch *search, const Path *path, unsigned from)
{
    if (from == ARM_LR && path->has_link)
        return ARRIVES;
    if (from != ARM_LR && !search->has_dispatch) {
        search->has_dispatch = true;
        search->dispatch = *path;
    }
    return ENDS;
}

/* `path->pc` is already past the instruction. */
static Outcome run(ArmSearch *search, Path *path, const ArmInstruction *instruction)
{
    switch (instruction->operation) {
    case ARM_STOP:
        return ENDS;
    case ARM_ADD:
        search->has_moving_sp |= instruction->to == ARM_SP && instruction->from != ARM_SP;
        path->values[instruction->to] = plus(path->values[instruction->from], instruction->number);
        return GOES_ON;
    case ARM_COMPUTE:
        search->has_moving_sp |= instruction->to == ARM_SP;
        path->values[instruction->to].base = 0;
        return GOES_ON;
    case ARM_LOAD:
    case ARM_STORE:
        return run_transfer(search, path, instruction);
    case ARM_COMPARE:
        path->compared = (uint32_t)instruction->number < MOST_CASES ? instruction->number + 1 : 0;
        return GOES_ON;
    case ARM_IT:
        path->it_state = instruction->number;
        return GOES_ON;
    case ARM_CALL:
        if (path->pc == search->goal)
            return ARRIVES;
        path->has_link = false;
        path->is_after_call = true;
        path->compared = 0;
        if (is_new(search, ~path->pc))
            put_aside(search, path);
        return ENDS;
    case ARM_BRANCH:
    case ARM_MAYBE_BRANCH:
        branch(search, *path, instruction->number);
        return instruction->operation == ARM_BRANCH ? ENDS : GOES_ON;
    case ARM_TABLE:
        follow_table(search, path, instruction->number);
        return path->compared ? ENDS : run_jump(search, path, ARM_PC);
    case ARM_JUMP:
        return run_jump(search, path, instruction->from);
    default:
        return GOES_ON;
    }
}

/* Whether the instruction is to run. Where that matters and is open, the path splits. */
static bool decide(ArmSearch *search, Path *path, const Path *before,
                   const ArmInstruction *instruction)
{
    unsigned condition = instruction->condition;
    bool is_leaving = leaves(instruction);

    if (condition >= ARM_ALWAYS)
        return true;
    if (condition >> 1 != path->assumed >> 1) {
        if (!is_leaving && !changes_sp(instruction))
            return instruction->operation == ARM_CALL && path->pc == search->goal;

        Path other = *before;

        other.assumed = condition;
        put_aside(search, &other);
        path->assumed = condition ^ 1;
    }

    bool holds = path->assumed == condition;

    if (is_leaving)
        path->assumed = ARM_ALWAYS;
    return holds;
}

/* After `pop {lr}`, sp is as the caller left it at the return, or when another function begins. */
static bool is_outside(const Path *path, const ArmInstruction *instruction)
{
    bool grows = instruction->change < 0 || (instruction->to == ARM_SP && instruction->number < 0);

    return has_popped_link(path) && (grows || instruction->operation == ARM_JUMP);
}

static Outcome step(ArmSearch *search, Path *path)
{
    ArmInstruction instruction = arm_decode(search->code, path->pc);
    Path before = *path;

    if (path->it_state) {
        instruction.condition = path->it_state >> 4;
        path->it_state =
            path->it_state & 7 ? (path->it_state & 0xe0) | (path->it_state << 1 & 0x1f) : 0;
    }
    path->pc += instruction.size;
    if (!decide(search, path, &before, &instruction))
        return GOES_ON;
    if (!search->goal && is_outside(path, &instruction))
        return ARRIVES;
    return run(search, path, &instruction);
}

/* Data is aligned, so a no-op or two can stand before it. */
static bool is_at_data(const ArmCode *code, uint32_t pc)
{
    for (unsigned skipped = 0; skipped < 4; skipped++, pc += pc & 1 ? 2 : 4) {
        uint32_t next = arm_read(code, pc & ~1U, pc & 1 ? 2 : 4);

        if (pc % 4 < 2 && arm_is_literal(code, pc))
            return true;
        if (pc & 1 && next == 0xf3af)
            pc += 2;
        else if (next != 0xbf00 && next != 0x46c0 && next != 0xe320f000 && next != 0xe1a00000)
            return false;
    }
    return false;
}

static void begin(ArmSearch *search, const Path *path, uint32_t goal)
{
    search->goal = goal;
    search->steps = search->seen_count = search->first_waiting = search->waiting_count = 0;
    search->has_moving_sp = search->has_dispatch = false;
    memset(search->seen, 0, sizeof search->seen);
    put_aside(search, path);
}

/* Gives the next path that arrives. */
static bool explore(ArmSearch *search, Path *path)
{
    while (search->waiting_count) {
        Outcome outcome = GOES_ON;

        *path = search->waiting[search->first_waiting];
        search->first_waiting = (search->first_waiting + 1) % MOST_WAITING;
        search->waiting_count--;
        if (path->is_after_call && is_at_data(search->code, path->pc))
            continue;
        path->is_after_call = false;
        while (outcome == GOES_ON && search->steps++ < MOST_STEPS)
            outcome = step(search, path);
        if (outcome != ENDS)
            return outcome == ARRIVES;
    }
    return false;
}

/* `top` is in the same terms as the path's slots. */
static bool place_slots(const Path *path, Value top, ArmFrame *frame)
{
    int32_t *places[SAVED_COUNT] = {&frame->r7_at, &frame->r11_at, &frame->return_at};

    for (unsigned i = 0; i < SAVED_COUNT; i++) {
        Value slot = path->slots[i];

        *places[i] = slot.base ? top.offset - slot.offset : 0;
        if (slot.base && (slot.base != top.base || *places[i] <= 0))
            return false;
        if (frame->base == ARM_SP && *places[i] > frame->size)
            return false;
    }
    return top.base && frame->size >= 0;
}

static bool read_to_return(ArmSearch *search, uint32_t pc, bool is_interrupted, ArmFrame *frame)
{
    Path path = {
        .pc = pc,
        .values = {[ARM_SP] = {ARM_SP, 0}, [ARM_R7] = {ARM_R7, 0}, [ARM_R11] = {ARM_R11, 0}},
        .assumed = ARM_ALWAYS,
        .has_link = is_interrupted,
        .is_after_call = !is_interrupted,
    };

    begin(search, &path, 0);
    if (!explore(search, &path))
        return false;
    frame->base = path.values[ARM_SP].base;
    frame->size = path.values[ARM_SP].offset;
    return place_slots(&path, path.values[ARM_SP], frame);
}

static bool is_instruction(const ArmCode *code, uint32_t pc)
{
    return arm_starts_instruction(code, pc) && !arm_is_literal(code, pc);
}

/* A function that takes the address of arguments in r0 to r3 stores them before it pushes lr. */
static int32_t bytes_before_push(const ArmCode *code, uint32_t push)
{
    for (uint32_t back = 2; back <= MOST_EARLY_BYTES; back += 2) {
        ArmInstruction early = arm_decode(code, push - back);
        bool is_room = early.operation == ARM_ADD && early.to == ARM_SP && early.from == ARM_SP;
        bool is_push = early.operation == ARM_STORE && early.registers >> 3 == 1 && early.change;
        bool is_end =
            early.operation == ARM_CALL || (leaves(&early) && early.condition == ARM_ALWAYS &&
                                            early.operation != ARM_MAYBE_BRANCH);

        if ((push - back) % 4 == 2 || !(is_room || is_push || is_end))
            continue;
        if (is_instruction(code, push - back))
            return is_end ? 0 : -(is_room ? early.number : early.change);
    }
    return 0;
}

/* One path can miss an alloca, so the rest of the function decides whether sp can be trusted. */
static bool frame_since_push(ArmSearch *search, Path path, uint32_t push, ArmFrame *frame)
{
    Value top = {ARM_SP, bytes_before_push(search->code, push)};
    Path another;

    while (!search->has_moving_sp && explore(search, &another))
        continue;
    frame->base = !search->has_moving_sp ? ARM_SP : push & 1 ? ARM_R7 : ARM_R11;
    frame->size = top.offset - path.values[frame->base].offset;
    return path.values[frame->base].base && top.offset >= 0 && place_slots(&path, top, frame);
}

/* No path is known through a computed jump. But if the code after the call leads to one, and so
 * does the nearest prologue, they are taken for one function, which has one frame at all of them.
 */
static bool read_from_prologue(ArmSearch *search, uint32_t pc, bool leads_to_dispatch,
                               ArmFrame *frame)
{
    const ArmCode *code = search->code;
    uint32_t reach = MIN(LONGEST_FUNCTION, pc - code->start), stride = pc & 1 ? 2 : 4;
    unsigned tried = 0;

    for (uint32_t back = stride; back <= reach && tried < MOST_PROLOGUES; back += stride) {
        uint32_t push = pc - back;
        ArmInstruction first = arm_decode(code, push);

        if (!pushes_link(&first) || first.condition != ARM_ALWAYS || !is_instruction(code, push))
            continue;
        /* clang pushes nothing in a function that cannot return, so one may start in between. */
        if (arm_has_callee_between(code, push, pc))
            return false;

        Path path = {.pc = push, .values[ARM_SP] = {ARM_SP, 0}, .assumed = ARM_ALWAYS};

        begin(search, &path, pc);
        if (explore(search, &path))
            return frame_since_push(search, path, push, frame);
        if (tried++ == 0 && leads_to_dispatch && search->has_dispatch)
            return frame_since_push(search, search->dispatch, push, frame);
    }
    return false;
}

bool arm_find_frame(ArmSearch *search, const ArmCode *code, uint32_t pc, bool is_interrupted,
                    ArmFrame *frame)
{
    search->code = code;
    return read_to_return(search, pc, is_interrupted, frame) ||
           (!is_interrupted && read_from_prologue(search, pc, search->has_dispatch, frame));
}
