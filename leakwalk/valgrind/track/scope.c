#include "valgrind/track/scope.h"

#include "core/base/text.h"
#include "core/blame/symbols.h"
#include "core/graph/inlining.h"
#include "record/stacks/call_index.h"
#include "valgrind/code/statements.h"
#include "valgrind/track/tracker.h"

enum {
    LONGEST_GAP = 40,
    BETWEEN_FUNCTIONS = 3, /* From a closing brace to the first code of the next function. */
    LONGEST_ENDING = 8,    /* Of the lines that follow a function's last code. */
};

const Call *call_of_instruction(Addr instruction)
{
    return call_intern(instruction_key(instruction));
}

static UInt depth_of(const Call *call)
{
    UInt count = 0;

    while (symbols_of_call(call)[count])
        count++;
    return count ? count - 1 : 0;
}

UInt scope_shared_depth(Addr one, Addr other)
{
    const Call *call = call_of_instruction(one);

    return depth_of(call) - inlined_apart(call, call_of_instruction(other));
}

static const SourceFrame *frame_in(const Scope *scope, Addr instruction)
{
    const Call *call = call_of_instruction(instruction);

    return symbols_of_call(call)[depth_of(call) - scope->depth];
}

UInt scope_line_of(const Scope *scope, Addr instruction)
{
    if (scope_shared_depth(instruction, scope->at) < scope->depth)
        return 0;
    const SourceFrame *frame = frame_in(scope, instruction);

    return frame->file == scope->file ? frame->line : 0;
}

UInt scope_own_line(Addr instruction)
{
    UInt line;

    return VG_(get_linenum)(VG_(current_DiEpoch)(), instruction, &line) ? line : 0;
}

Bool scope_is_own(const Scope *scope, Addr instruction)
{
    return depth_of(call_of_instruction(instruction)) == scope->depth;
}

UInt scope_frames_of_headers(const Call *call)
{
    static const HChar *const sources[] = {"*.c", "*.cc", "*.cpp", "*.cxx", "*.C", NULL};
    SourceFrame *const *frames = symbols_of_call(call);

    for (UInt count = 0; frames[count] && frames[count]->file; count++) {
        if (text_matches_any(frames[count]->file, sources))
            return count;
        if (frames[count]->kind != SOURCE_INLINED)
            break;
    }
    return 0;
}

Choice scope_choose(const Scope *scope, Addr instruction)
{
    UInt passed = depth_of(call_of_instruction(instruction)) - scope->depth;

    return (Choice){instruction, .passed = scope->is_past_headers ? MIN(passed, UINT8_MAX) : 0};
}

Choice scope_choose_line(const Scope *scope, UInt line)
{
    Choice choice = scope_choose(scope, scope->at);

    choice.line = line == scope->line ? 0 : line;
    return choice;
}

Bool scope_has_code(const Scope *scope, UInt line)
{
    return hash_find(&scope->lines, line) || statement_is_on(scope->at, scope->file, line);
}

static UInt gap_from(const Scope *scope, UInt line, Int step)
{
    UInt gap = 0;

    while (gap < LONGEST_GAP && (line += step) && !scope_has_code(scope, line))
        gap++;
    return gap;
}

UInt scope_gap_after(const Scope *scope, UInt line)
{
    return line < scope->last ? MIN(gap_from(scope, line, 1), scope->last - line - 1) : 0;
}

UInt scope_gap_before(const Scope *scope, UInt line)
{
    return gap_from(scope, line, -1);
}

void scope_add_lines(const Scope *scope, const CodeBlock *block, HashTable *lines)
{
    for (SizeT i = 0; i < array_size(block->instructions); i++) {
        Addr instruction = *ARRAY_AT(Addr, block->instructions, i);
        UInt line = scope_line_of(scope, instruction);

        hash_number(lines, line, NULL);
        for (UInt number = 0; (line = statement_before(instruction, scope->file, number)); number++)
            hash_number(lines, line, NULL);
    }
}

/* A closing brace has no code if the function is inlined, or ends in a tail call. */
static UInt estimate_end(const Scope *scope, UInt last_code)
{
    /* Its return may have no instruction either, and still have a row. */
    for (UInt line = last_code + 1; line <= last_code + 2; line++)
        last_code = scope_has_code(scope, line) && scope->depth ? line : last_code;
    UInt gap = gap_from(scope, last_code, 1) + 1;

    return last_code + MIN(MAX(gap, BETWEEN_FUNCTIONS + 1) - BETWEEN_FUNCTIONS, LONGEST_ENDING);
}

Scope scope_of(Arena *arena, Addr at, Addr since, Bool passes_headers, const Array *blocks)
{
    const Call *call = call_of_instruction(at);
    Scope scope = {at, .depth = scope_shared_depth(at, since), .lines.arena = arena};
    UInt last_return = 0;

    if (passes_headers && depth_of(call) - scope_frames_of_headers(call) < scope.depth) {
        scope.depth = depth_of(call) - scope_frames_of_headers(call);
        scope.is_past_headers = True;
    }
    scope.directory = frame_in(&scope, at)->directory;
    scope.file = frame_in(&scope, at)->file;
    scope.line = scope.file ? scope_line_of(&scope, at) : 0;
    for (SizeT i = 0; scope.line && i < array_size(blocks); i++) {
        const CodeBlock *block = *ARRAY_AT(const CodeBlock *, blocks, i);

        for (SizeT j = 0; j < array_size(block->instructions); j++) {
            UInt line = scope_line_of(&scope, *ARRAY_AT(Addr, block->instructions, j));

            hash_number(&scope.lines, line, NULL);
            scope.last = MAX(scope.last, line);
            if (!scope.depth &&
                (block->how == ENDS_IN_RETURN || block->how == ENDS_IN_INDIRECT_JUMP ||
                 (block->how == ENDS_IN_JUMP && code_leaves_function(block, block->next))))
                last_return = MAX(last_return, line);
        }
    }
    if (scope.line && scope.last > last_return)
        scope.last = estimate_end(&scope, scope.last);
    return scope;
}
