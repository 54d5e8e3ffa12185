#include "valgrind/track/way_lines.h"

#include "core/blame/symbols.h"
#include "core/graph/inlining.h"
#include "record/stacks/call_index.h"
#include "valgrind/code/statements.h"
#include "valgrind/track/tracker.h"

enum {
    NEAR_LINES = 3,
    LONGEST_ARM = 8,     /* Of the lines from a condition to its jump. */
    LONGEST_ENDING = 12, /* Of the lines of a function's clean-up and return. */
};

/* The source function that owned the pointer. With inlining, it may not be the one with the code.
 */
typedef struct {
    const Call *inside;
    Addr at;    /* That call's instruction, at which the window opens. */
    UInt depth; /* How many frames it is from the outermost. */
    const HChar *file;
    UInt opening; /* The window's line. */
    UInt next;    /* The first line after that to have an instruction, or 0. */
    UInt last;    /* The last. Unless it is inlined, that is its closing brace. */
} Scope;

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

static UInt shared_depth(const Call *call, const Call *other)
{
    return depth_of(call) - inlined_apart(call, other);
}

/* An instruction's line in the scope's function, or 0. */
static UInt line_in(const Scope *scope, Addr instruction)
{
    const Call *call = call_of_instruction(instruction);

    if (shared_depth(call, scope->inside) < scope->depth)
        return 0;
    const SourceFrame *frame = symbols_of_call(call)[depth_of(call) - scope->depth];

    return frame->file == scope->file ? frame->line : 0;
}

static Scope scope_of(const Window *window, const Array *blocks, Addr since)
{
    const Call *origin = call_of_instruction(since);
    Addr at = window->opening;

    /* The test of a call's result can be merged with one that an inlined function's caller makes.
     */
    if (window->tested_call && shared_depth(call_of_instruction(window->tested_call), origin) >
                                   shared_depth(call_of_instruction(at), origin))
        at = window->tested_call;
    const Call *opening = call_of_instruction(at);
    Scope scope = {opening, .at = at, .depth = shared_depth(opening, origin)};

    scope.file = symbols_of_call(opening)[depth_of(opening) - scope.depth]->file;
    scope.opening = line_in(&scope, at);
    for (SizeT i = 0; scope.opening && i < array_size(blocks); i++) {
        const CodeBlock *block = *ARRAY_AT(const CodeBlock *, blocks, i);

        for (SizeT j = 0; j < array_size(block->instructions); j++) {
            UInt line = line_in(&scope, *ARRAY_AT(Addr, block->instructions, j));

            scope.last = MAX(scope.last, line);
            if (line > scope.opening && (!scope.next || line < scope.next))
                scope.next = line;
        }
    }
    return scope;
}

/* The lines that the window passes, after its opening's and before the closing brace. */
typedef struct {
    Choice first, last;
    UInt first_line, last_line;
    Addr at_brace;
} Span;

static void add_line(Span *span, const Scope *scope, UInt line, Choice choice)
{
    if (line <= scope->opening || line >= scope->last + (scope->depth ? LONGEST_ENDING : 0))
        return;
    if (!span->first_line || line < span->first_line) {
        span->first = choice;
        span->first_line = line;
    }
    if (line > span->last_line || (line == span->last_line && !choice.line)) {
        span->last = choice;
        span->last_line = line;
    }
}

static void add_statements(Span *span, const Scope *scope, Addr instruction)
{
    UInt line;

    for (UInt i = 0; (line = statement_before(instruction, scope->file, i)); i++)
        add_line(span, scope, line, (Choice){scope->at, line, False});
}

static Span span_of(const Window *window, const Scope *scope)
{
    Span span = {0};

    for (SizeT i = 0; i < array_size(window->instructions); i++) {
        Addr instruction = *ARRAY_AT(Addr, window->instructions, i);
        UInt line = line_in(scope, instruction);

        add_statements(&span, scope, instruction);
        add_line(&span, scope, line, (Choice){instruction, 0, False});
        span.at_brace = line == scope->last && !scope->depth ? instruction : span.at_brace;
    }
    if (window->runs_into)
        add_statements(&span, scope, window->runs_into);
    return span;
}

/* With no lines, the last instruction that is the window's own is most often the jump's. */
static Choice choose_blindly(const Window *window)
{
    Bool has_own = array_size(window->instructions) && window->opens_at_branch &&
                   !window->is_shared && !window->reaches_end;

    return (Choice){has_own ? *(Addr *)array_last(window->instructions) : window->opening, 0,
                    has_own};
}

static Choice with_width(Choice choice, Bool is_narrow)
{
    choice.is_narrow = is_narrow;
    return choice;
}

Choice way_lines_choose(const Window *window, const Array *blocks, Addr since)
{
    Scope scope = scope_of(window, blocks, since);

    if (!scope.opening)
        return choose_blindly(window);
    Span span = span_of(window, &scope);
    Bool ends_function = span.last_line + NEAR_LINES > scope.last && !window->ends_in_fork &&
                         span.last_line - span.first_line <= LONGEST_ENDING;
    Bool is_own_arm = window->opens_at_branch && !window->is_shared && !window->ends_in_fork;

    if (span.last_line && (ends_function || is_own_arm))
        return with_width(span.last, is_own_arm || span.last_line - span.first_line < NEAR_LINES);
    if (span.last_line && (window->opens_at_branch || window->is_shared))
        return span.first;
    if (span.at_brace && !span.last_line && (window->leaves_loop || !window->others_dispose))
        return (Choice){span.at_brace, 0, False};
    /* Lines with no instruction follow a condition if its arm has only a jump. */
    return (Choice){scope.at, 0,
                    is_own_arm && scope.next > scope.opening + 1 &&
                        scope.next <= scope.opening + LONGEST_ARM};
}
