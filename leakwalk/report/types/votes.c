#include "report/types/votes.h"

#include "core/base/progress.h"
#include "core/blame/ranking.h"
#include "report/types/fits.h"

typedef struct {
    Type *type;
    unsigned voters;
    unsigned reachable; /* Of all who could vote. */
    bool is_split;      /* It outlasts a round. */
    bool has_spread;    /* A block has its type from this. */
} Poll;

/* The cohorts that one call made for one line of the user's, through any stack. */
typedef struct {
    HashNode node; /* Keyed by label. */
    unsigned call;
    size_t size;
    Poll poll;
} Line;

typedef struct {
    HashNode node;
    unsigned origin, number;
    size_t size;
    Poll poll;
    Line *line;
} Cohort;

static bool cohorts_differ(const void *first, const void *second)
{
    return ((const Cohort *)first)->origin != ((const Cohort *)second)->origin ||
           ((const Cohort *)first)->size != ((const Cohort *)second)->size;
}

static bool lines_differ(const void *first, const void *second)
{
    return ((const Line *)first)->call != ((const Line *)second)->call;
}

/* A line that makes several sizes is a wrapper of the allocator, and makes any type. */
static Line *line_of(Votes *votes, ContextId context, size_t size)
{
    Line wanted = {
        {(uintptr_t)ranking_label(context)}, view_allocating_call(context), .size = size};
    Line *line = HASH_NODE_LIKE(Line, votes->lines, wanted, lines_differ);

    line->poll.is_split |= line->size != size;
    return line;
}

static bool is_reachable(const Graph *graph, NodeId block)
{
    return graph->kind[block] < LEAK_INDIRECT;
}

Votes votes_start(Verdicts *verdicts)
{
    const Graph *graph = verdicts->graph;
    HashTable empty = {.arena = graph->arena};
    Votes votes = {verdicts, empty, empty, NEW_IN(graph->arena, unsigned, graph->block_count)};

    for (NodeId block = 0; block < graph->block_count; block++) {
        unsigned origin = graph->blocks[block].origin;
        size_t size = graph_size(graph, block);
        Cohort wanted = {{origin + size * 1000003}, origin, votes.cohorts.count, .size = size};
        Cohort *cohort = HASH_NODE_LIKE(Cohort, votes.cohorts, wanted, cohorts_differ);

        progress("grouping blocks", block + 1, graph->block_count);
        cohort->line = cohort->line ?: line_of(&votes, graph_context(graph, block), size);
        cohort->poll.reachable += is_reachable(graph, block);
        cohort->line->poll.reachable += is_reachable(graph, block);
        votes.cohort_of[block] = cohort->number;
    }
    return votes;
}

/* With no type, it is the vote of a block whose claims conflict. */
static void cast(Verdicts *verdicts, Poll *poll, Type *type)
{
    if (!poll->is_split && (!type || (poll->type && poll->type != type))) {
        poll->is_split = true;
        verdicts->has_retracted |= poll->has_spread;
    }
    poll->type = type;
    poll->voters++;
}

static void count_votes(Votes *votes)
{
    Verdicts *verdicts = votes->verdicts;

    for (unsigned i = 0; i < votes->cohorts.count; i++) {
        Cohort *cohort = HASH_AT(Cohort, votes->cohorts, i);

        cohort->poll.type = cohort->line->poll.type = NULL;
        cohort->poll.voters = cohort->line->poll.voters = 0;
    }
    for (NodeId block = 0; block < verdicts->graph->block_count; block++) {
        Cohort *cohort = HASH_AT(Cohort, votes->cohorts, votes->cohort_of[block]);
        Standing standing = verdicts->standings[block];

        if (standing.strength > CLAIM_BYTES || standing.least > CLAIM_DECLARED) {
            cast(verdicts, &cohort->poll, verdicts->types[block]);
            cast(verdicts, &cohort->line->poll, verdicts->types[block]);
        }
    }
}

/* One dangling pointer must not name a crowd. */
static bool has_winner(const Poll *poll)
{
    enum { ENOUGH_VOTERS = 3, MOST_FOR_EACH_VOTER = 10 };

    return poll->voters && !poll->is_split &&
           (poll->voters >= ENOUGH_VOTERS || poll->voters * MOST_FOR_EACH_VOTER >= poll->reachable);
}

/* A line is weaker evidence than a stack. It speaks only for lost blocks, only if all its other
 * blocks agree, and only if the block's own pointers bear it out. */
static Poll *poll_for(const Graph *graph, Cohort *cohort, NodeId block)
{
    Poll *line = &cohort->line->poll;

    if (has_winner(&cohort->poll))
        return fit_of(graph, block, cohort->poll.type).is_contradicted ? NULL : &cohort->poll;
    if (is_reachable(graph, block) || !has_winner(line) || line->voters < line->reachable)
        return NULL;
    Fit fit = fit_of(graph, block, line->type);
    return fit.is_confirmed && !fit.has_stray ? line : NULL;
}

bool votes_hold(Votes *votes)
{
    Verdicts *verdicts = votes->verdicts;
    const Graph *graph = verdicts->graph;
    bool has_spread = false;

    count_votes(votes);
    for (NodeId block = 0; block < graph->block_count; block++) {
        Standing *standing = &verdicts->standings[block];

        progress("voting on types", block + 1, graph->block_count);
        if (standing->strength > CLAIM_BYTES || standing->least > CLAIM_LIKELY ||
            graph_origin(graph, block)->class || context_label(graph_context(graph, block)))
            continue;
        Poll *poll =
            poll_for(graph, HASH_AT(Cohort, votes->cohorts, votes->cohort_of[block]), block);
        if (poll) {
            verdicts_weigh(verdicts, block, (Claim){poll->type, CLAIM_LIKELY});
            standing->is_voted = poll->has_spread = has_spread = true;
        }
    }
    return has_spread;
}

void votes_finish(Votes *votes)
{
    arena_free(votes->cohorts.arena, votes->cohort_of);
    hash_destroy(&votes->cohorts);
    hash_destroy(&votes->lines);
}
