#include "valgrind/track/refs/readings.h"

#include "core/blame/libraries.h"
#include "core/blame/symbols.h"
#include "valgrind/track/arguments.h"
#include "valgrind/track/flow.h"
#include "valgrind/track/pointers/losses.h"
#include "valgrind/track/release_names.h"
#include "valgrind/track/scope.h"

typedef struct {
    HashNode node; /* Keyed by the outcome. */
    Bool is_known;
    union {
        WayOut way;
        Teardown teardown;
    };
} Known;

/* One that gives a result or uses memory has a job, as a stub has, or x86's thunk for the program
 * counter. */
Bool readings_is_empty(const Outcome *outcome)
{
    const CodeBlock *block = code_block_at(outcome->key.function);

    if (!block || block->how != ENDS_IN_RETURN || array_size(block->instructions) > 2)
        return False;
    for (SizeT i = 0; i < array_size(block->ops); i++) {
        const Op *op = array_at(block->ops, i);

        if (op->instruction != block->last && (op->kind == OP_LOAD || op->kind == OP_STORE ||
                                               (op->kind == OP_PUT && op->number == ARCH_RESULT)))
            return False;
    }
    return True;
}

UInt readings_arguments(Habits *habits, const Outcome *outcome)
{
    UInt first = outcome->key.arguments & first_argument_bits(1);
    UInt second = outcome->key.arguments & first_argument_bits(2);

    if (outcome->key.field)
        return 0;
    /* A function such as printf reads all the registers that could have an argument. */
    if (flow_is_in_c_library(outcome->key.function))
        return habits_arguments(habits, outcome) & first_argument_bits(4);
    if (habits_arguments(habits, outcome) || !second || !readings_is_empty(outcome))
        return habits_arguments(habits, outcome);
    return first ?: release_name_of(outcome->key.function) == NAMED_TO_FREE ? second : 0;
}

const WayOut *readings_way_out(Readings *readings, const Outcome *outcome)
{
    Known *known = HASH_NODE(Known, readings->ways, (Addr)outcome);
    UInt arguments = readings_arguments(readings->habits, outcome);
    FramePath path = {outcome->key.exit, outcome->branches,
                      outcome->is_tail_called && !arguments ? 0 : outcome->key.function};

    if (!known->is_known && outcome->gain.return_address &&
        (!arguments || habits_surplus(readings->habits, outcome) > 0))
        known->way = way_out_within(outcome->gain.return_address,
                                    locations_unpacked(outcome->gain.copies), path);
    if (!known->is_known && !known->way.place && arguments)
        known->way = way_out_within(outcome->key.function, argument_locations(arguments), path);
    known->is_known = True;
    return &known->way;
}

Note readings_note(const WayOut *way, const Outcome *outcome, NoteKind kind)
{
    Note note = {.kind = kind};

    way_out_fill_note(way, trace_context(outcome->caller) ?: CONTEXT_CUT, &note);
    note.evidence.grade = GRADE_LIKELY;
    loss_note_word(&note, outcome->word);
    return note;
}

const Teardown *readings_teardown(Readings *readings, const Outcome *outcome)
{
    Known *known = HASH_NODE(Known, readings->teardowns, (Addr)outcome);
    const OutcomeKey *key = &outcome->key;

    if (!known->is_known)
        known->teardown =
            teardown_of_argument((FramePath){key->exit, outcome->branches, key->function},
                                 argument_locations(key->arguments),
                                 (key->field - 1) * (Word)sizeof(Addr), outcome->holder);
    known->is_known = True;
    return &known->teardown;
}

Bool readings_is_installed(const Outcome *outcome)
{
    const SourceFrame *frame = *symbols_of_call(call_of_instruction(outcome->key.function));

    return frame_is_installed(frame) && frame_is_others_code(frame);
}
