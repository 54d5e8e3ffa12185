/* The C stack says where each call of the evaluator is, and the frames that one runs go there. */
#include "record/python/stacks.h"

#include <string.h>

bool python_is_all_of(const char *path)
{
    return strstr(strrchr(path, '/') ?: path, "python") != NULL;
}

bool python_stacks_start(PythonStacks *stacks, const char *path)
{
    const PythonImage *image = &stacks->layout.image;
    Addr runtime = image->find(image, PYTHON_RUNTIME);

    stacks->finalizing = runtime + stacks->layout.at[RUNTIME_FINALIZING];
    stacks->code_type = image->find(image, PYTHON_CODE_TYPE);
    stacks->hides_code = python_is_all_of(path);
    return stacks->layout.version.is_known && runtime && stacks->code_type;
}

static bool runs_in(const PythonLayout *layout, Addr state, Addr id)
{
    return state && python_word(layout, state, THREAD_ID) == id &&
           python_word(layout, state, THREAD_FRAME);
}

/* The limit ends a list that another thread has half changed. */
Addr python_running_state(const PythonStacks *stacks, Addr id, Addr guess)
{
    enum { MOST_STEPS = 1 << 16 };
    const PythonLayout *layout = &stacks->layout;
    unsigned steps = 0;

    if (runs_in(layout, guess, id))
        return guess;
    for (Addr interpreter =
             python_word(layout, stacks->layout.version.published, RUNTIME_INTERPRETERS);
         interpreter && steps++ < MOST_STEPS;
         interpreter = python_word(layout, interpreter, INTERPRETER_NEXT)) {
        for (Addr state = python_word(layout, interpreter, INTERPRETER_THREADS);
             state && steps++ < MOST_STEPS;
             state = python_number_at(layout, state + THREAD_NEXT * sizeof(Addr), sizeof(Addr))) {
            if (runs_in(layout, state, id))
                return state;
        }
    }
    return 0;
}

/* 0 for a frame that is not shown. */
static unsigned line_of(PythonStacks *stacks, Addr frame)
{
    const PythonLayout *layout = &stacks->layout;
    Addr code = python_frame_code(layout, frame);
    ULong key = python_place_key(stacks, code + python_frame_is_generators(layout, frame),
                                 python_number(layout, frame, FRAME_INSTRUCTION, 4));
    struct KnownPlace *known = &stacks->known[hash_place(key, PYTHON_PLACE_BITS)];

    if (known->key != key) {
        bool is_shown = code && python_word(layout, code, OBJECT_TYPE) == stacks->code_type &&
                        python_frame_line(layout, frame, &stacks->text);

        *known = (struct KnownPlace){key, is_shown ? stacks->number_line(&stacks->text) : 0};
    }
    return known->line;
}

/* Fills `found`, innermost first, and gives their number. */
static unsigned find_lines(PythonStacks *stacks, PythonTop top, bool *is_whole)
{
    const PythonLayout *layout = &stacks->layout;
    unsigned minor = layout->version.minor;
    unsigned count = 0, anchored = 0;

    for (unsigned left = PYTHON_MOST_CALLS; top.frame && left > 0; left--) {
        Addr anchor = 0;

        if (python_frame_is_marker(layout, top.frame))
            anchor = top.frame;
        else if ((stacks->found[count].line = line_of(stacks, top.frame)))
            stacks->found[count++].anchor = 0;
        if (top.cframe &&
            (minor == 10 || (minor == 11 && python_number(layout, top.frame, FRAME_IS_ENTRY, 1)))) {
            anchor = top.cframe;
            top.cframe = python_word(layout, top.cframe, CFRAME_PREVIOUS);
        }
        while (anchor && anchored < count)
            stacks->found[anchored++].anchor = anchor;
        top.frame = python_word(layout, top.frame, FRAME_PREVIOUS);
    }
    *is_whole &= !top.frame;
    return count;
}

/* In 3.9 nothing points into the C stack, but each frame has a call of the evaluator to itself. The
 * compiler may have moved a part of that elsewhere, which is then known by its frame's size. */
static void anchor_by_calls(PythonStacks *stacks, unsigned lines, const NativeCall *calls,
                            unsigned count)
{
    const CodeRange evaluator = stacks->evaluator;
    unsigned missing = lines;

    for (const NativeCall *call = calls; call + 1 < calls + count; call++) {
        if (code_range_holds(evaluator, call->return_address)) {
            stacks->evaluator_frame_bytes = call[1].sp - call->sp;
            missing -= missing > 0;
        }
    }
    for (unsigned i = 0, line = 0; i + 1 < count && line < lines; i++) {
        bool is_within = code_range_holds(evaluator, calls[i].return_address);

        if (is_within || (missing && code_range_holds(stacks->code, calls[i].return_address) &&
                          calls[i + 1].sp - calls[i].sp == stacks->evaluator_frame_bytes)) {
            stacks->found[line++].anchor = calls[i].sp;
            missing -= !is_within;
        }
    }
}

unsigned python_stack_mix(PythonStacks *stacks, PythonTop top, const NativeCall *calls,
                          unsigned count, MixedCall mixed[PYTHON_MOST_CALLS], bool *is_whole)
{
    bool has_all_lines = true;
    unsigned lines = find_lines(stacks, top, &has_all_lines);
    unsigned line = 0, call = 0, length = 0;

    if (!lines)
        return 0;
    if (stacks->layout.version.minor == 9)
        anchor_by_calls(stacks, lines, calls, count);
    while (length < PYTHON_MOST_CALLS && (line < lines || (call < count && has_all_lines))) {
        if (call < count && python_hides(stacks, calls[call].return_address))
            call++;
        else if (line < lines && (call == count || stacks->found[line].anchor < calls[call].sp))
            mixed[length++] = (MixedCall){.line = stacks->found[line++].line};
        else
            mixed[length++] = (MixedCall){.call = call++};
    }
    *is_whole &= has_all_lines && line == lines && call == count;
    return length;
}
