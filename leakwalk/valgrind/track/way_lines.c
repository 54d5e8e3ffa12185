#include "valgrind/track/way_lines.h"

#include "record/track/source/source_ways.h"
#include "valgrind/code/statements.h"
#include "valgrind/track/sources.h"

enum {
    NEAR_LINES = 3,
    LONGEST_ARM = 8, /* Of the lines from a condition to its jump. */
};

/* A line that the window passes. */
typedef struct {
    Addr number;
    Choice choice;
    Bool calls, frees, forks;
} Line;

typedef struct {
    Arena *arena;
    const Window *window;
    const Array *blocks;
    Scope scope;
    Array *lines; /* Of Line, in order, from the opening's on. */
    /* The lines that the window leads to, and those that the other arms of its branch do. */
    HashTable ours, theirs;
    Bool is_loop; /* The other arm comes round to the branch. */
} Source;

static Line *line_at(const Source *source, SizeT index)
{
    return ARRAY_AT(Line, source->lines, index);
}

static Line *add_line(Source *source, UInt number, Choice choice)
{
    if (number < source->scope.line || number > source->scope.last)
        return NULL;
    for (SizeT i = 0; i < array_size(source->lines); i++) {
        if (line_at(source, i)->number == number) {
            if (line_at(source, i)->choice.line)
                line_at(source, i)->choice = choice;
            return line_at(source, i);
        }
    }
    return line_at(source, array_add(source->lines, &(Line){number, .choice = choice}));
}

static void add_statements(Source *source, Addr instruction)
{
    UInt number;

    for (UInt i = 0; (number = statement_before(instruction, source->scope.file, i)); i++)
        add_line(source, number, scope_choose_line(&source->scope, number));
}

static void add_instruction(Source *source, Addr instruction, const CodeBlock *ended)
{
    Line *line = add_line(source, scope_line_of(&source->scope, instruction),
                          scope_choose(&source->scope, instruction));

    if (!line || !ended)
        return;
    line->calls |= ended->how == ENDS_IN_CALL;
    line->frees |= ended->how == ENDS_IN_CALL && flow_call_releases(source->arena, ended);
    line->forks |= ended->taken || code_is_switch(ended);
}

static void list_lines(Source *source)
{
    const Window *window = source->window;

    source->lines = NEW_ARRAY_IN(source->arena, Line);
    add_instruction(source, source->scope.at, window->fork);
    for (SizeT i = 0; i < array_size(window->instructions); i++) {
        const Passed *passed = ARRAY_AT(Passed, window->instructions, i);

        add_statements(source, passed->instruction);
        add_instruction(source, passed->instruction, passed->ended);
    }
    if (window->runs_into_it)
        add_statements(source, window->closing);
    /* Ways that never had the pointer share the epilogue, and the release can still go before it.
     */
    if (window->closing && !window->is_settled &&
        scope_line_of(&source->scope, window->closing) + 1 >= source->scope.last)
        add_line(source, source->scope.last, scope_choose_line(&source->scope, source->scope.last));
    ARRAY_SORT_BY(Line, source->lines, number);
}

/* Adds the lines that an address leads to, short of the opening. True if it comes round to that. */
static Bool explore(const Source *source, Addr start, HashTable *seen, HashTable *lines)
{
    Array *queue = NEW_ARRAY_IN(source->arena, Addr);
    Bool comes_round = False;

    array_add(queue, &start);
    for (SizeT done = 0; done < MIN(array_size(queue), CODE_MOST_BLOCKS); done++) {
        const CodeBlock *block = code_block_at(*ARRAY_AT(Addr, queue, done));
        bool is_new = false;
        Addr to;

        if (block)
            hash_number(seen, block->node.key, &is_new);
        if (!is_new)
            continue;
        scope_add_lines(&source->scope, block, lines);
        if (source->window->fork && code_block_holds(block, source->window->opening)) {
            comes_round = True;
            continue;
        }
        for (UInt i = 0; (to = code_successor(block, i)); i++) {
            if (!code_leaves_function(block, to))
                array_add(queue, &to);
        }
    }
    return comes_round;
}

static UInt line_of_end(const Source *source, const CodeBlock *block)
{
    return scope_line_of(&source->scope, block->last);
}

static void explore_both_sides(Source *source)
{
    const Window *window = source->window;
    HashTable seen = {.arena = source->arena};
    Addr to;

    explore(source, window->fork ? window->taken : window->opening, &seen, &source->ours);
    seen = (HashTable){.arena = source->arena};
    for (UInt i = 0; window->fork && (to = code_successor(window->fork, i)); i++) {
        if (to != window->taken && !code_leaves_function(window->fork, to))
            source->is_loop |= explore(source, to, &seen, &source->theirs);
    }
}

/* It only compares what the branch before it did. */
static Bool goes_on_comparing(const Source *source, const CodeBlock *block, UInt line)
{
    return block && block->taken && array_size(block->instructions) <= 3 &&
           line_of_end(source, block) == line;
}

/* A jump through a table, or a tree of branches that go to three places. */
static Bool is_switch(const Source *source, UInt line)
{
    HashTable arms = {.arena = source->arena};
    Bool is_tree = False;
    Addr to;

    for (SizeT i = 0; i < array_size(source->blocks); i++) {
        const CodeBlock *block = *ARRAY_AT(const CodeBlock *, source->blocks, i);

        if (!(block->taken || code_is_switch(block)) || line_of_end(source, block) != line ||
            !scope_is_own(&source->scope, block->last))
            continue;
        if (code_is_switch(block))
            return True;
        for (UInt number = 0; (to = code_successor(block, number)); number++) {
            const CodeBlock *arm = code_block_at(to);

            is_tree |= goes_on_comparing(source, arm, line);
            if (arm && line_of_end(source, arm) != line)
                hash_number(&arms, line_of_end(source, arm), NULL);
        }
    }
    return is_tree && arms.count > 2;
}

static Bool is_only_in(const HashTable *lines, const HashTable *others, UInt line)
{
    return hash_find(lines, line) && !hash_find(others, line);
}

/* The last line of an arm that follows a line. Code that has never run is on neither side. */
static UInt end_of_arm(const Source *source, UInt line, const HashTable *arm, const HashTable *rest)
{
    enum { MOST_UNSEEN = 24 };
    UInt end = line;

    while (++line < source->scope.last && line - end <= MOST_UNSEEN) {
        if (is_only_in(arm, rest, line))
            end = line;
        else if (hash_find(rest, line))
            break;
    }
    return end;
}

/* Whether the branch is a loop's own test, which all of the body follows. */
static Bool is_loop_test(const Source *source)
{
    UInt before = 0;

    for (UInt back = 1; back <= LONGEST_ARM && back < source->scope.line; back++)
        before += is_only_in(&source->theirs, &source->ours, source->scope.line - back);
    return source->is_loop && before <= 1;
}

/* Whether the source gets from one line to the next of the window with no jump. */
static Bool falls_through(const Source *source, UInt from, UInt to)
{
    while (++from < to) {
        if (scope_has_code(&source->scope, from) && !hash_find(&source->ours, from))
            return False;
    }
    return True;
}

/* Lines of the window that follow one another in the source: those from `first` up to `end`. */
typedef struct {
    SizeT first, end;
} Run;

static Run run_after(const Source *source, UInt line)
{
    SizeT first = ARRAY_COUNT_UP_TO(Line, source->lines, number, line);
    Run run = {first, first};

    for (; run.end < array_size(source->lines) &&
           falls_through(source, line, line_at(source, run.end)->number);
         run.end++)
        line = line_at(source, run.end)->number;
    return run;
}

static Run run_from(const Source *source, SizeT first)
{
    return run_after(source, line_at(source, first)->number - 1);
}

static Bool has_statement(const Source *source, Run run)
{
    return run.end > run.first && line_at(source, run.first)->number < source->scope.last;
}

/* A jump, or an arm, that has no code is somewhere in the lines that have none. */
static Choice in_gap_after(const Scope *scope, UInt line)
{
    UInt gap = scope_gap_after(scope, line);

    return scope_choose_line(scope, line + MIN(MAX(gap / 2, MIN(gap, 1)), NEAR_LINES));
}

/* The arm that a switch took has no code. It is in the gap between arms that is longer than the
 * others. If none is, the switch lacks that arm, or it is the last. */
static Choice in_empty_arm(const Source *source, UInt line)
{
    const Scope *scope = &source->scope;
    SizeT next = ARRAY_COUNT_UP_TO(Line, source->lines, number, line);
    UInt closing = source->window->closing ? scope_line_of(scope, source->window->closing) : 0;
    UInt end = next < array_size(source->lines) ? line_at(source, next)->number
               : closing > line                 ? closing
                                                : scope->last;
    UInt longest = 0;
    UInt usual = ~0U;
    UInt before_longest = line;

    for (UInt gap; line + (gap = scope_gap_after(scope, line)) + 1 < end; line += gap + 1) {
        if (gap > longest) {
            longest = gap;
            before_longest = line;
        }
        usual = gap ? MIN(usual, gap) : usual;
    }
    if (longest < 2 || longest < usual + 2)
        return in_gap_after(scope, line);
    return scope_choose_line(scope, before_longest + longest / 2 + 1);
}

/* The function's last statement is its return, if it has a result. */
static Choice at_end_of_function(const Source *source, const Line *before)
{
    const Scope *scope = &source->scope;

    if (scope_gap_after(scope, before->number) > NEAR_LINES + 1 && !before->calls)
        return in_gap_after(scope, before->number);
    if (!flow_has_result(source->blocks))
        return ((const Line *)array_last(source->lines))->choice;
    return before->number + 1 == scope->last ? before->choice
                                             : scope_choose_line(scope, scope->last - 1);
}

/* A release mostly comes last, or else beside others. */
static Choice at_end_of(const Source *source, Run run)
{
    const Scope *scope = &source->scope;
    const Line *last = line_at(source, run.end - 1);
    Bool is_brace = last->number == scope->last && run.end > 1;
    const Line *statement = last - is_brace;

    if (statement->forks && is_switch(source, statement->number))
        return in_empty_arm(source, statement->number);
    if (is_brace)
        return at_end_of_function(source, statement);
    for (const Line *line = last; line >= line_at(source, run.first); line--) {
        if (line->frees && line->number + NEAR_LINES < last->number &&
            (last->forks || source->window->goes_round))
            return line->choice;
    }
    if (!last->forks)
        return last->choice;
    UInt end = end_of_arm(source, last->number, &source->ours, &source->theirs);

    /* If the branch's arms are long, or leave, the release is more likely to be before them. */
    if (end > last->number && (end <= last->number + 2 * NEAR_LINES ||
                               (scope->depth && end + LONGEST_ARM >= scope->last &&
                                end <= last->number + 2 * LONGEST_ARM)))
        return in_gap_after(scope, end);
    UInt first = run.first ? line_at(source, run.first)->number : last->number;

    return last->number <= first + NEAR_LINES ? last->choice : scope_choose_line(scope, first + 1);
}

static Choice with_width(Choice choice, Bool is_narrow)
{
    choice.is_narrow = is_narrow;
    return choice;
}

/* The last run of lines that is clean-up: it frees, or other ways that lose the pointer share it.
 */
static Run clean_up(const Source *source)
{
    Bool is_shared = source->window->is_shared && source->window->has_rivals;
    Run last = {0};

    for (SizeT at = 1; at < array_size(source->lines) && !source->window->is_one_arm;) {
        Run run = run_from(source, at);
        Bool is_clean_up = False;

        for (; at < run.end; at++) {
            const Line *line = line_at(source, at);

            is_clean_up |= line->frees || (is_shared && (line->calls || line->forks));
        }
        last = is_clean_up ? run : last;
    }
    return last;
}

/* A condition can go on in the next line. */
static UInt end_of_condition(const Scope *scope)
{
    return !scope_gap_after(scope, scope->line) && scope_gap_after(scope, scope->line + 1) >= 2
               ? scope->line + 1
               : scope->line;
}

static Choice in_arm_of_switch(const Source *source)
{
    for (SizeT at = 1; at < array_size(source->lines); at++) {
        if (is_only_in(&source->ours, &source->theirs, line_at(source, at)->number) &&
            has_statement(source, run_from(source, at)))
            return at_end_of(source, run_from(source, at));
    }
    return in_empty_arm(source, source->scope.line);
}

/* The branch has gone to code that does not follow it, or to none. */
static Choice past_branch(const Source *source)
{
    const Scope *scope = &source->scope;
    UInt other_end = end_of_arm(source, scope->line, &source->theirs, &source->ours);
    Run run = run_after(source, other_end);

    if (scope_gap_after(scope, scope->line) < 2 || is_loop_test(source)) {
        if (has_statement(source, run))
            return at_end_of(source, run);
        if (is_loop_test(source) ||
            (other_end <= scope->line + 2 * LONGEST_ARM && other_end > scope->line &&
             scope_gap_after(scope, other_end) >= NEAR_LINES))
            return run.end > run.first && scope->last <= other_end + NEAR_LINES + 2
                       ? at_end_of(source, run)
                       : in_gap_after(scope, other_end);
    }
    UInt condition = end_of_condition(scope);
    UInt gap = scope_gap_after(scope, condition);

    return with_width(scope_choose_line(scope, condition + MIN(gap, 1)), gap && gap <= NEAR_LINES);
}

/* With no lines, the last instruction that is the window's own is most often the jump's. */
static Choice choose_blindly(const Window *window)
{
    const Passed *last = array_last(window->instructions);
    Bool has_own = last && window->fork && !window->is_shared && !window->reaches_end;

    return (Choice){has_own ? last->instruction : window->opening, .is_narrow = has_own};
}

static Choice choose(const Source *source)
{
    const Window *window = source->window;
    const Scope *scope = &source->scope;
    Run own = run_after(source, scope->line);
    Run later = clean_up(source);

    if (line_at(source, 0)->forks && is_switch(source, scope->line)) {
        Choice arm = in_arm_of_switch(source);

        arm.is_in_switch = True;
        return arm;
    }
    if (later.end > own.end)
        return line_at(source, later.end - 1)->forks ? line_at(source, later.end - 1)->choice
                                                     : at_end_of(source, later);
    if (window->fork && !has_statement(source, own))
        return past_branch(source);
    if (own.end == own.first)
        return line_at(source, 0)->forks ? at_end_of(source, (Run){0, 1})
                                         : in_gap_after(scope, scope->line);
    const Line *last = line_at(source, own.end - 1);

    return with_width(
        at_end_of(source, own),
        !last->forks && last->number <= scope->line + LONGEST_ARM &&
            (window->fork ? !window->is_shared : last->number <= scope->line + NEAR_LINES));
}

/* ARM's conditional return has the line of the closing brace, and so has Thumb's `it`. The test
 * before them has its own. */
static Scope scope_of_opening(Arena *arena, const Window *window, Addr at, Addr since,
                              const Array *blocks)
{
    Scope scope = scope_of(arena, at, since, window->passes_headers, blocks);
    const Array *before =
        window->fork && at == window->fork->last ? window->fork->instructions : NULL;

    for (SizeT back = 2;
         back <= MIN(array_size(before), 3) && scope.line && scope.line == scope.last; back++)
        scope = scope_of(arena, *ARRAY_AT(Addr, before, array_size(before) - back), since,
                         window->passes_headers, blocks);
    return scope;
}

/* The route may come round to the opening, with another pointer. */
static void note_rest_of_route(const Source *source, WayFacts *facts)
{
    const Window *window = source->window;

    for (SizeT i = window->fork != NULL; i < array_size(window->rest); i++) {
        const CodeBlock *block = *ARRAY_AT(const CodeBlock *, window->rest, i);

        if (i && code_block_holds(block, window->opening))
            break;
        scope_add_lines(&source->scope, block, &facts->passed);
        if (block->how == ENDS_IN_CALL && flow_call_releases(source->arena, block))
            hash_number(&facts->freeing, line_of_end(source, block), NULL);
    }
}

static void add_lines_of(const Scope *scope, const Array *instructions, HashTable *lines)
{
    for (SizeT i = 0; i < array_size(instructions); i++)
        hash_number(lines, scope_line_of(scope, *ARRAY_AT(Addr, instructions, i)), NULL);
}

static SourceWay way_in_text(const Source *source)
{
    const Window *window = source->window;
    const Scope *scope = &source->scope;
    const Statement *body = window->rest ? sources_outline(scope) : NULL;
    WayFacts facts = {window->origin ? scope_line_of(scope, window->origin) : 0,
                      scope->line,
                      window->tested_call ? scope_line_of(scope, window->tested_call) : 0,
                      .is_fork = window->fork != NULL,
                      .is_loaded = window->passes_headers,
                      .is_result = window->is_result,
                      .goes_round = window->goes_round,
                      .releasing.arena = source->arena,
                      .is_returned = window->others_return,
                      .passed.arena = source->arena,
                      .disposing.arena = source->arena,
                      .freeing.arena = source->arena,
                      .compiled = &scope->lines};

    if (!body)
        return (SourceWay){0};
    note_rest_of_route(source, &facts);
    add_lines_of(scope, window->releases, &facts.releasing);
    add_lines_of(scope, window->disposals, &facts.disposing);
    return source_way_out(source->arena, body, &facts);
}

/* An instruction is kept where there is one, so that a stripped run names the same. */
static Choice choose_with_text(const Source *source)
{
    Choice choice = choose(source);
    SourceWay way = way_in_text(source);

    if (!way.line || way.line == (choice.line ?: scope_line_of(&source->scope, choice.instruction)))
        return with_width(choice, way.line ? way.is_narrow : choice.is_narrow);
    return with_width(scope_choose_line(&source->scope, way.line), way.is_narrow);
}

Choice way_lines_choose(Arena *arena, const Window *window, const Array *blocks, Addr since)
{
    Addr at = window->opening;

    /* The test of a call's result can be merged with one that an inlined function's caller makes.
     */
    if (window->tested_call &&
        scope_shared_depth(window->tested_call, since) > scope_shared_depth(at, since))
        at = window->tested_call;
    Source source = {arena,
                     window,
                     blocks,
                     scope_of_opening(arena, window, at, since, blocks),
                     .ours.arena = arena,
                     .theirs.arena = arena};

    if (!source.scope.line)
        return choose_blindly(window);
    list_lines(&source);
    explore_both_sides(&source);
    return choose_with_text(&source);
}

/* Some styles give each release several lines, so a long gap is entered. */
Choice way_lines_beside(Arena *arena, Addr instruction, Bool is_after, const Array *blocks,
                        Addr since)
{
    Scope scope = scope_of(arena, instruction, since, True, blocks);
    UInt gap = !scope.line ? 0
               : is_after  ? scope_gap_after(&scope, scope.line)
                           : scope_gap_before(&scope, scope.line);
    UInt step = gap > NEAR_LINES ? MIN(gap / 2, NEAR_LINES) : !is_after && gap;

    return scope_choose_line(&scope, is_after ? scope.line + step : scope.line - step);
}

static Bool has_any(const Scope *scope, const Statement *statement, const Array *instructions)
{
    for (SizeT i = 0; i < array_size(instructions); i++) {
        UInt line = scope_line_of(scope, *ARRAY_AT(Addr, instructions, i));

        if (line != scope->line && line >= statement->first->line &&
            line <= statement_last_line(statement))
            return True;
    }
    return False;
}

Choice way_lines_past_guards(Arena *arena, Addr release, const Array *others, const Array *blocks,
                             Addr since)
{
    Scope scope = scope_of(arena, release, since, True, blocks);
    const Statement *body = sources_outline(&scope);
    const Statement *own = body ? outline_at(body, scope.line) : NULL;
    const Statement *guard = NULL;

    for (const Statement *at = own; at && at->parent && !has_any(&scope, at, others);
         at = at->parent) {
        if (at->kind == STATEMENT_SWITCH || (at->kind == STATEMENT_IF && at[1].end < at->end))
            break;
        guard = at->kind == STATEMENT_IF || at->kind == STATEMENT_LOOP ? at : guard;
    }
    const Statement *next = guard ? statement_straight_on(guard) : NULL;

    return next ? scope_choose_line(&scope,
                                    MIN(next->first->line, statement_last_line(guard) + NEAR_LINES))
                : (Choice){0};
}

Choice way_lines_way_out_after(Arena *arena, Addr instruction, const Array *blocks)
{
    Scope scope = scope_of(arena, instruction, instruction, True, blocks);
    const Statement *body = sources_outline(&scope);
    const Statement *jump = body ? statement_next_jump(outline_at(body, scope.line)) : NULL;

    return jump ? scope_choose_line(&scope, jump->first->line) : (Choice){0};
}
