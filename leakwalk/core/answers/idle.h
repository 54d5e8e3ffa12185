/* What is held and not used: lines ranked under each kind of unused block, with what holds them. */
#pragma once

#include "core/graph/graph.h"
#include "core/model/use.h"

typedef struct {
    const char *label;
    Share unused;
    UseSum use;    /* Of all the line's blocks. */
    Array *chains; /* Of Chain, for its unused blocks. NULL if nothing is known of them. */
    Share on_other_chains;
} IdleLine;

typedef struct {
    Share total;
    Array *lines; /* Of IdleLine, most bytes first. */
} IdleRanking;

typedef struct {
    unsigned most_lines, most_chains;
    Long least_bytes; /* Of a line that is shown. */
    /* Unless it is 0, a block is idle if it has not been accessed in this epoch or a later one. */
    Epoch since;
    const char *moment; /* What began that epoch, to follow "since". */
    bool is_brief; /* In print: no line whose blocks are lost, and no kind that has no others. */
} IdleQuestion;

typedef struct {
    IdleQuestion question;
    IdleRanking rankings[UNUSED_KINDS];
    bool has_freed_blocks; /* Those that were freed late. */
} IdleAnswer;

/* Of the blocks that a graph has, with their chains, in its arena. The profile gives only their
 * lines' sizes and lifetimes. */
IdleAnswer idle_in_graph(const Graph *graph, const UseProfile *use, IdleQuestion question);

/* Of the live blocks and those that were freed late, with no chains, in lasting memory. The
 * question must have no epoch. */
IdleAnswer idle_in_run(const UseProfile *use, IdleQuestion question);

/* The part of a line's unused blocks that has been freed. */
static inline Share idle_freed(const IdleAnswer *answer, const IdleLine *line, UseKind kind)
{
    return answer->has_freed_blocks ? line->use.freed_late[kind] : (Share){0};
}

/* Both give the lines their chains: from a graph, or from an earlier answer that has them. */
void idle_find_chains(IdleAnswer *answer, const Graph *graph);
void idle_share_chains(IdleAnswer *answer, const IdleAnswer *earlier);
