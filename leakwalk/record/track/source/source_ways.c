#include "record/track/source/source_ways.h"

#include "record/track/source/mentions.h"

enum { NEAR_LINES = 3, LONGEST_ARM = 8 };

/* A statement's marks. */
enum {
    IS_LIVE = 1,       /* It, or one that it leads to, uses the variable. */
    IS_REACHED = 2,    /* The origin leads to it. */
    COMES_SETTLED = 4, /* Another way comes to it with the pointer disposed of, */
    COMES_OWING = 8,   /* or with the release still to make. */
    COMES_FREED = 16,  /* It is settled by a release, and not by a call that may have taken it. */
};

typedef struct {
    Arena *arena;
    const WayFacts *facts;
    const Statement *body, *origin, *opening;
    const Statement *scope; /* See scope_of_name. */
    VariableName name;
    uint8_t *marks, *mentions; /* By statement. */
} Search;

static bool is_marked(const Search *search, const Statement *statement, uint8_t mark)
{
    return statement && search->marks[statement - search->body] & mark;
}

static bool mentions(const Search *search, const Statement *statement, uint8_t how)
{
    return search->mentions[statement - search->body] & how;
}

/* Any of them, if there are several statements on the line. */
static bool head_has(const Statement *statement, const HashTable *lines)
{
    for (unsigned line = statement->first->line; line <= statement->last->line; line++) {
        if (hash_find(lines, line))
            return statement->kind != STATEMENT_BLOCK && statement->kind != STATEMENT_CLOSE;
    }
    return false;
}

static bool is_disposing(const Search *search, const Statement *statement)
{
    return statement != search->opening && head_has(statement, &search->facts->disposing) &&
           outline_at(search->body, statement->first->line) == statement;
}

static bool gives_new_value(const Search *search, const Statement *statement)
{
    return statement == search->origin || mentions(search, statement, MENTION_SETS);
}

/* NULL for a side that needs the pointer to be NULL. */
static const Statement *side_of(const Search *search, const Statement *statement, unsigned number)
{
    return mentions(search, statement, number ? MENTION_IS_SET : MENTION_IS_NULL)
               ? NULL
               : statement_successor(statement, number);
}

static bool is_in_most_releases(const Search *search, VariableName name)
{
    int lead = 0;

    for (const Statement *at = search->body; at < search->body->end; at++) {
        if (head_has(at, &search->facts->releasing))
            lead += mentions_in(at, name) & MENTION_USES ? 1 : -1;
    }
    return lead > 0;
}

/* Of several that a call is lent, it is the one that other ways release, or else the first. */
static VariableName receiver_of(const Search *search)
{
    VariableName name = mentions_assigned(search->origin);

    if (name.count && (search->facts->is_result || !mentions_lent(search->origin, 0).count))
        return name;
    for (unsigned i = 0; (name = mentions_lent(search->origin, i)).count; i++) {
        if (is_in_most_releases(search, name))
            return name;
    }
    return mentions_lent(search->origin, 0);
}

/* An argument is the parameter that other ways release. */
static VariableName find_name(const Search *search)
{
    if (search->origin)
        return search->facts->is_loaded ? (VariableName){0} : receiver_of(search);
    for (const Statement *at = search->body; at < search->body->end; at++) {
        VariableName name = mentions_parameter(search->body, at);

        if (name.count && head_has(at, &search->facts->releasing) &&
            is_in_most_releases(search, name))
            return name;
    }
    return (VariableName){0};
}

static bool leads_to_live(const Search *search, const Statement *statement)
{
    for (unsigned i = 0; statement_successor(statement, i); i++) {
        if (is_marked(search, side_of(search, statement, i), IS_LIVE))
            return true;
    }
    return false;
}

static void mark_live(Search *search)
{
    for (bool has_changed = search->name.count; has_changed;) {
        has_changed = false;
        for (const Statement *at = search->body->end; at-- > search->body;) {
            if (!is_marked(search, at, IS_LIVE) && at != search->origin &&
                (mentions(search, at, MENTION_USES) ||
                 (!gives_new_value(search, at) && leads_to_live(search, at)))) {
                search->marks[at - search->body] |= IS_LIVE;
                has_changed = true;
            }
        }
    }
}

static bool goes_through(const Search *search, const Statement *statement, uint8_t mark)
{
    if (mark == IS_REACHED)
        return true;
    if (statement == search->opening || gives_new_value(search, statement))
        return false;
    return mark != COMES_OWING || !is_disposing(search, statement);
}

/* Marks what a statement leads to, other than by its successor `but`. */
static void spread(Search *search, const Statement *from, uint8_t mark, const Statement *but)
{
    Array *pending = NEW_ARRAY_IN(search->arena, const Statement *);

    array_add(pending, &from);
    for (size_t done = 0; done < array_size(pending); done++) {
        const Statement *at = *ARRAY_AT(const Statement *, pending, done);

        for (unsigned i = 0; statement_successor(at, i); i++) {
            const Statement *next = side_of(search, at, i);

            if (!next || next == but || is_marked(search, next, mark))
                continue;
            search->marks[next - search->body] |= mark;
            if (goes_through(search, next, mark))
                array_add(pending, &next);
        }
    }
    array_delete(pending);
}

/* A call that may take the pointer over has not done so where it fails. That is in the arm of an
 * `if` that has the call, or follows it, and leaves. */
static const Statement *failure_of(const Search *search, const Statement *call)
{
    const Statement *test = call->kind == STATEMENT_IF ? call : statement_after(call);

    return !head_has(call, &search->facts->releasing) && test && test->kind == STATEMENT_IF &&
                   statement_can_leave(test)
               ? test + 1
               : NULL;
}

/* `start` is where the route goes from the opening. Its own way is not marked. */
static void mark_other_ways(Search *search, const Statement *start, bool was_offered)
{
    for (const Statement *at = search->body; at < search->body->end; at++) {
        if (is_disposing(search, at))
            spread(search, at, COMES_SETTLED, failure_of(search, at));
        if (is_disposing(search, at) && head_has(at, &search->facts->releasing))
            spread(search, at, COMES_FREED, NULL);
    }
    if (search->origin != search->opening)
        spread(search, search->origin ?: search->body, COMES_OWING, NULL);
    spread(search, search->opening, was_offered ? COMES_SETTLED : COMES_OWING, start);
}

static bool has_own_code(const Search *search, const Statement *statement, const HashTable *lines)
{
    return statement->first->line > search->opening->last->line && head_has(statement, lines);
}

/* Above 0 if the route has passed the first code of one side of the opening, and below if it has
 * not. Code inside the branch counts for more than code that follows it, and a jump for less, since
 * equal ones are merged. */
static int signs_of_passing(const Search *search, const Statement *side)
{
    const WayFacts *facts = search->facts;
    bool is_arm = side && side != search->opening && statement_holds(search->opening, side);
    bool has_code = false;

    for (const Statement *at = side; is_arm && at < side->end; at++) {
        if (has_own_code(search, at, &facts->passed))
            return statement_is_jump(at) ? 2 : 4;
        has_code |= !statement_is_jump(at) && has_own_code(search, at, facts->compiled);
    }
    if (has_code)
        return -3;
    for (const Statement *at = side; at && at != search->opening;) {
        const Statement *next = statement_successor(at, 0);

        if (has_own_code(search, at, &facts->passed))
            return 1;
        if (has_own_code(search, at, facts->compiled))
            return -1;
        at = next > at ? next : NULL;
    }
    return 0;
}

/* A fork has left the pointer's uses, so a side that has none is the route's. NULL if nothing
 * tells. */
static const Statement *side_taken(const Search *search, bool is_fork)
{
    const Statement *opening = search->opening;
    const Statement *first = side_of(search, opening, 0);
    const Statement *second = side_of(search, opening, 1);

    if (!first || !second)
        return first ?: second;
    if (opening->kind == STATEMENT_LOOP && !search->facts->goes_round)
        return second;
    int by_uses = is_marked(search, second, IS_LIVE) - is_marked(search, first, IS_LIVE);
    int by_lines = signs_of_passing(search, first) - signs_of_passing(search, second);
    int lead = is_fork ? by_uses ?: by_lines : by_lines ?: by_uses;

    return lead > 0 ? first : lead < 0 ? second : NULL;
}

/* Where the route goes from the opening, or NULL. */
static const Statement *step_from_opening(const Search *search, bool is_fork)
{
    const Statement *opening = search->opening;

    if (opening->kind == STATEMENT_SWITCH)
        return NULL;
    if (opening->kind == STATEMENT_IF || opening->kind == STATEMENT_LOOP)
        return is_fork || statement_can_leave(opening) ? side_taken(search, is_fork)
                                                       : statement_after(opening);
    const Statement *next = statement_successor(opening, 0);

    /* The branch is in an inlined call, or in a macro that may have jumped. */
    return !is_fork || signs_of_passing(search, next) > 0 ? next : NULL;
}

/* An optimiser drops uses that it can do without, and skips tests whose results it knows. So the
 * opening moves on to where the source is done with the variable. */
static const Statement *leave_uses(Search *search, bool is_fork)
{
    enum { MOST_STEPS = 200 };
    const Statement *next = step_from_opening(search, is_fork);

    for (unsigned steps = 0; is_marked(search, next, IS_LIVE); steps++) {
        if (steps == MOST_STEPS)
            return NULL;
        search->opening = next;
        next = step_from_opening(search, false);
    }
    return next;
}

/* The block that declares the variable, or NULL. A copy can outlast it. */
static const Statement *scope_of_name(const Search *search)
{
    const Statement *at = search->name.count == 1 ? search->origin : NULL;

    while (at && at > search->body &&
           !(mentions_is_declaration(at) && mentions(search, at, MENTION_SETS) &&
             statement_holds(at->parent, search->origin)))
        at--;
    const Statement *scope = at ? at->parent : NULL;

    for (; scope && at < scope->end; at++) {
        if (mentions(search, at, MENTION_COPIES))
            return NULL;
    }
    return scope;
}

static bool is_in_scope(const Search *search, const Statement *statement)
{
    return !search->scope || statement_holds(search->scope, statement);
}

/* Statements in a straight line, any of which the release could go before. */
typedef struct {
    unsigned after; /* The line before them. */
    const Statement *last, *last_free;
    bool is_closed; /* The release cannot go any later. */
} Run;

static Run run_from(const Search *search, const Statement *start, unsigned after, uint8_t settled)
{
    Run run = {.after = after};

    for (const Statement *at = start; at && !run.is_closed; at = statement_straight_on(at)) {
        if ((is_marked(search, at, settled | IS_LIVE) && !gives_new_value(search, at)) ||
            (run.last && !is_in_scope(search, at)))
            break;
        run.last = at;
        run.is_closed = gives_new_value(search, at);
        if (at->kind == STATEMENT_PLAIN && head_has(at, &search->facts->freeing))
            run.last_free = at;
    }
    return run;
}

/* The line of a run that has no jump. A release mostly goes beside others, or else early. */
static unsigned line_within(Run run)
{
    unsigned end = run.last->first->line;

    if (end <= run.after + NEAR_LINES + 1)
        return end;
    if (run.last_free && !run.is_closed)
        return run.last_free->first->line;
    return run.last->kind == STATEMENT_CLOSE && end > run.after + LONGEST_ARM
               ? end - NEAR_LINES
               : run.after + NEAR_LINES + 1;
}

/* Whether the function may return the pointer there, in another variable. */
static bool may_return_it(const Search *search, const Statement *last)
{
    const Token *value = last->first + 1;

    return search->facts->is_returned && last->kind == STATEMENT_RETURN &&
           last->last == value + 1 && *value->start >= 'a' && !token_is(value, "false") &&
           !token_is(value, "nullptr");
}

/* The one later statement that all of another's jumps out of it go to, or NULL. */
static const Statement *common_label(const Statement *statement)
{
    const Statement *label = NULL;

    for (const Statement *at = statement; at < statement->end; at++) {
        if (!statement_leaves(at, statement))
            continue;
        if (!at->target || at->target < at || (label && at->target != label))
            return NULL;
        label = at->target;
    }
    return label;
}

/* The target of a jump that every way on from a statement comes to, or NULL. */
static const Statement *label_ahead(const Search *search, const Statement *from)
{
    const Statement *label = common_label(from);

    for (const Statement *at = from, *next; label && at < label; at = next) {
        if (gives_new_value(search, at) || (statement_can_leave(at) && common_label(at) != label))
            return NULL;
        next = statement_is_jump(at) ? label : statement_after(at);
        if (!next || next <= at || next > label)
            return NULL;
    }
    return label && label > from ? label : NULL;
}

/* One mistake must explain all the ways that lose the pointer, so it is in what they share. */
static Run follow_gotos(const Search *search, Run run)
{
    for (const Statement *label; run.last && (label = label_ahead(search, run.last));) {
        Run shared = run_from(search, label, label->first->line, COMES_SETTLED);

        /* Clean-up that frees others, and that other ways owe too, outweighs a possible taker. */
        if (!shared.last && is_marked(search, label, COMES_OWING)) {
            shared = run_from(search, label, label->first->line, COMES_FREED);
            shared.last = shared.last_free ? shared.last : NULL;
        }
        if (!shared.last || !is_in_scope(search, label) || may_return_it(search, shared.last) ||
            !(is_marked(search, label, COMES_OWING) || shared.last_free))
            break;
        run = shared;
    }
    return run;
}

static SourceWay choose_in(const Search *search, const Statement *start)
{
    const Statement *opening = search->opening;
    unsigned after = !statement_holds(opening, start) ? statement_last_line(opening)
                     : start == opening + 1           ? opening->last->line
                                                      : start->first->line;
    Run own = run_from(search, start, after, COMES_SETTLED);
    Run run = follow_gotos(search, own);

    if (!run.last)
        return (SourceWay){0};
    const Statement *jump = statement_next_jump(run.last);
    unsigned line = run.last->first->line;

    if (jump == run.last)
        return (SourceWay){line, run.last == own.last && opening->kind != STATEMENT_LOOP &&
                                     line <= search->facts->opening + LONGEST_ARM &&
                                     line >= search->facts->opening};
    if (jump && line > run.after + 2 * NEAR_LINES && !run.last_free && !run.is_closed)
        return (SourceWay){jump->first->line, false};
    return (SourceWay){line_within(run), false};
}

/* Whether a statement is in an arm that ends in a jump, and that another is not in. */
static bool is_off_way_to(const Statement *statement, const Statement *goal)
{
    for (const Statement *arm = statement; !statement_holds(arm, goal); arm = arm->parent) {
        const Statement *last = arm->end - 1 - (arm->kind == STATEMENT_BLOCK);

        if (arm->parent->kind == STATEMENT_IF && statement_is_jump(last) &&
            (last == arm || last->parent == arm))
            return true;
    }
    return false;
}

/* A copy that is left in a slot seems to be of use to a loop's next round, which gives the variable
 * a new value. So the code opens the window only as it leaves the loop. This gives the last use in
 * the loop instead, or NULL. */
static const Statement *last_use_in_round(const Search *search, const Statement *opening)
{
    const Statement *loop = search->origin->parent;

    while (loop && loop->kind != STATEMENT_LOOP)
        loop = loop->parent;
    if (!loop || is_marked(search, loop, IS_LIVE) || (opening != loop && opening < loop->end))
        return NULL;
    for (const Statement *at = loop->end; --at > search->origin;) {
        if (mentions(search, at, MENTION_COPIES))
            break;
        if (mentions(search, at, MENTION_USES) && !is_disposing(search, at) &&
            !is_off_way_to(at, loop->end - 1))
            return at;
    }
    return NULL;
}

/* The route has passed a test that leaves if the call has failed, and the callee has still not
 * taken the pointer. So it never does, and the release goes before the test. */
static bool was_only_lent(const Search *search, const Statement *start)
{
    const Statement *test = search->opening;
    const Statement *call = outline_at(search->body, search->facts->offer);

    if (!call || call->kind != STATEMENT_PLAIN || statement_after(call) != test ||
        test->kind != STATEMENT_IF || statement_holds(test, start) || !statement_can_leave(test))
        return false;
    for (const Statement *at = test; at < test->end; at++) {
        if (is_disposing(search, at) || mentions(search, at, MENTION_USES) ||
            at->kind == STATEMENT_GOTO)
            return false;
    }
    return true;
}

SourceWay source_way_out(Arena *arena, const Statement *body, const WayFacts *facts)
{
    const Statement *given = outline_at(body, facts->opening);
    Search search = {arena,
                     facts,
                     body,
                     outline_at(body, facts->origin),
                     given,
                     .marks = NEW_IN(arena, uint8_t, body->end - body),
                     .mentions = NEW_IN(arena, uint8_t, body->end - body)};

    if (!given || given->kind == STATEMENT_BLOCK || given->kind == STATEMENT_CLOSE)
        return (SourceWay){0};
    search.name = find_name(&search);
    /* The pointer has been copied, and its first variable is used again. */
    if (given != search.origin && mentions_in(given, search.name) == MENTION_SETS &&
        !facts->is_fork)
        search.name = (VariableName){0};
    for (const Statement *at = body; at < body->end; at++)
        search.mentions[at - body] = mentions_in(at, search.name);
    search.scope = scope_of_name(&search);
    mark_live(&search);
    /* The test of a call's result can have the call's line. */
    if (facts->offer && given->kind == STATEMENT_PLAIN && statement_after(given) &&
        statement_after(given)->kind == STATEMENT_IF)
        search.opening = given = statement_after(given);
    if (search.name.count && search.origin) {
        /* A call of the function itself has been made a loop, or code has been merged. */
        spread(&search, search.origin, IS_REACHED, NULL);
        search.opening = is_marked(&search, given, IS_REACHED)
                             ? last_use_in_round(&search, given) ?: given
                             : search.origin;
    }
    const Statement *start = leave_uses(&search, facts->is_fork && search.opening == given);

    if (start && facts->offer && was_only_lent(&search, start))
        return (SourceWay){search.opening->first->line, false};
    /* An `else if` leaves no room for a release. */
    if (!start || start <= search.opening ||
        (start->kind == STATEMENT_IF && start->parent == search.opening &&
         start != search.opening + 1))
        return (SourceWay){0};
    mark_other_ways(&search, start, facts->offer && search.opening == given);
    return choose_in(&search, start);
}
