#include "core/graph/offsets.h"

#include "core/base/progress.h"
#include "core/blame/ranking.h"

enum {
    FEW_OFFSETS = 4,
    LARGEST_OFFSET = 1024,
    LEAST_BLOCKS = 3,                     /* That have a pointer at an offset, to make it usual. */
    OFFSET_OF_TABLE = LARGEST_OFFSET + 1, /* Stands for any that has a table's shape. */
    SEEN_AT_ALL = 1 << FEW_OFFSETS,       /* In a block's marks, above a bit for each candidate. */
};

typedef struct {
    size_t offset;
    ULong pointers;
    unsigned blocks;
} Candidate;

/* The blocks of one line that come from one call of the allocator. */
typedef struct {
    HashNode node; /* Keyed by label. */
    unsigned call;
    unsigned blocks;
    unsigned doubtful, explained; /* Possibly lost ones with a loose pointer; with a usual one. */
    Candidate candidates[FEW_OFFSETS];
    unsigned usual; /* A bit for each candidate. */
    bool has_possible;
} Line;

typedef struct {
    HashNode node;
    Line *line;
    Candidate candidate;
} OffsetCount;

typedef struct {
    const Graph *graph;
    HashTable lines, counts;
    Line **line_of_origin;
    uint8_t *marks; /* By block. */
    uint8_t *sure;
    bool may_have_sure;
} Finder;

typedef struct {
    unsigned edge;
    NodeId target;
    Line *line;
    size_t offset;  /* Or OFFSET_OF_TABLE. 0 if it is too large to be usual. */
    size_t buckets; /* If it has a table's shape. */
} LoosePointer;

static Line *line_of(const Finder *finder, NodeId block)
{
    return finder->line_of_origin[finder->graph->blocks[block].origin];
}

static bool lines_differ(const void *first, const void *second)
{
    return ((const Line *)first)->call != ((const Line *)second)->call;
}

static void group_by_line(Finder *finder)
{
    const Graph *graph = finder->graph;

    for (unsigned id = 0; id < graph->origins.count; id++) {
        ContextId context = TABLE_AT(Origin, graph->origins, id)->context;
        Line wanted = {{(uintptr_t)ranking_label(context)}, .call = view_allocating_call(context)};

        finder->line_of_origin[id] = HASH_NODE_LIKE(Line, finder->lines, wanted, lines_differ);
    }
    for (NodeId block = 0; block < graph->block_count; block++) {
        line_of(finder, block)->blocks++;
        line_of(finder, block)->has_possible |= graph->kind[block] == LEAK_POSSIBLE;
    }
}

/* The buckets come first, a power of two of them. Then comes a control byte for each, and one more
 * group of those: 16, or a word's worth on a processor whose vectors it does not use. 0 if the
 * offset is not that of the first. */
static inline size_t buckets_before(size_t offset, size_t size, unsigned word_bytes)
{
    const size_t groups[] = {16, word_bytes};

    for (unsigned i = 0; i < COUNT_OF(groups); i++) {
        size_t buckets = size - offset - groups[i];

        if (size >= offset + groups[i] + 4 && !(buckets & (buckets - 1)) &&
            offset % MAX(buckets, groups[i]) == 0)
            return buckets;
    }
    return 0;
}

/* Those that could hold a possibly lost block, or one like it: from a root or another held block.
 */
static inline __attribute__((always_inline)) void
each_loose_pointer(Finder *finder, void (*visit)(Finder *, LoosePointer))
{
    const Graph *graph = finder->graph;

    for (NodeId from = 0; from < graph->node_count; from++) {
        progress("comparing offsets", from + 1, graph->node_count);
        if (from < graph->block_count && graph->kind[from] > LEAK_POSSIBLE)
            continue;
        for (unsigned at = graph->first_edge[from]; at < graph->first_edge[from + 1]; at++) {
            Edge edge = graph_edge(graph, at);
            NodeId target = EDGE_TARGET(edge);

            if (!(edge & EDGE_LOOSE) || target == from || !line_of(finder, target)->has_possible)
                continue;

            size_t inside = graph_inside(graph, at);
            LoosePointer pointer = {
                at, target, line_of(finder, target), inside <= LARGEST_OFFSET ? inside : 0,
                buckets_before(inside, graph_size(graph, target), graph->word_bytes)};

            if (inside)
                visit(finder, pointer);
        }
    }
}

static bool counts_differ(const void *first, const void *second)
{
    return ((const OffsetCount *)first)->line != ((const OffsetCount *)second)->line;
}

static void count_offset(Finder *finder, Line *line, size_t offset)
{
    OffsetCount wanted = {{(uintptr_t)line + offset}, line, {.offset = offset}};

    HASH_NODE_LIKE(OffsetCount, finder->counts, wanted, counts_differ)->candidate.pointers++;
}

static inline void count_pointer(Finder *finder, LoosePointer pointer)
{
    if (pointer.offset)
        count_offset(finder, pointer.line, pointer.offset);
    if (pointer.buckets)
        count_offset(finder, pointer.line, OFFSET_OF_TABLE);
}

/* A line's candidates are the offsets with the most pointers. */
static void choose_candidates(const Finder *finder)
{
    for (unsigned i = 0; i < finder->counts.count; i++) {
        const OffsetCount *count = HASH_AT(OffsetCount, finder->counts, i);
        Candidate *least = count->line->candidates;

        for (unsigned at = 1; at < FEW_OFFSETS; at++) {
            if (count->line->candidates[at].pointers < least->pointers)
                least = &count->line->candidates[at];
        }
        if (count->candidate.pointers > least->pointers)
            *least = count->candidate;
    }
}

static inline unsigned candidates_met(LoosePointer pointer)
{
    unsigned met = 0;

    for (unsigned at = 0; at < FEW_OFFSETS; at++) {
        size_t offset = pointer.line->candidates[at].offset;

        met |=
            (offset == OFFSET_OF_TABLE ? pointer.buckets != 0 : offset && offset == pointer.offset)
            << at;
    }
    return met;
}

static bool is_from_hashbrown(ContextId context)
{
    enum { NEAREST_CALLS = 8 };

    for (View view = view_whole(context, NEAREST_CALLS); view_frame(view);
         view = view_outer(view)) {
        if (view_frame(view)->function && strstr(view_frame(view)->function, "hashbrown"))
            return true;
    }
    return false;
}

/* Any block of 64 bytes with a pointer to its middle has a small table's shape. */
static bool is_surely_a_table(const Graph *graph, LoosePointer pointer)
{
    enum { BEYOND_CHANCE = 256 };

    return pointer.buckets >= BEYOND_CHANCE ||
           (pointer.buckets && is_from_hashbrown(graph_context(graph, pointer.target)));
}

static inline void mark_target(Finder *finder, LoosePointer pointer)
{
    unsigned met = candidates_met(pointer);

    for (unsigned fresh = met & ~finder->marks[pointer.target]; fresh; fresh &= fresh - 1)
        pointer.line->candidates[__builtin_ctz(fresh)].blocks++;
    finder->marks[pointer.target] |= met | SEEN_AT_ALL;
    finder->may_have_sure = finder->may_have_sure || is_surely_a_table(finder->graph, pointer);
}

/* A few stale pointers to one field say nothing of a line that has lost thousands of blocks. */
static void choose_usual(Line *line)
{
    enum { LEAST_SHARE = 8 };
    ULong blocks = 0;

    for (unsigned at = 0; at < FEW_OFFSETS; at++) {
        if (line->candidates[at].blocks >= LEAST_BLOCKS) {
            line->usual |= 1U << at;
            blocks += line->candidates[at].blocks;
        }
    }
    if (blocks * LEAST_SHARE < line->blocks)
        line->usual = 0;
}

static void judge_lines(Finder *finder)
{
    for (unsigned i = 0; i < finder->lines.count; i++)
        choose_usual(HASH_AT(Line, finder->lines, i));
    for (NodeId block = 0; block < finder->graph->block_count; block++) {
        Line *line = line_of(finder, block);

        if (finder->graph->kind[block] == LEAK_POSSIBLE) {
            line->doubtful += finder->marks[block] != 0;
            line->explained += (finder->marks[block] & line->usual) != 0;
        }
    }
    /* Pointers that land anywhere in their blocks meet at some offsets too. */
    for (unsigned i = 0; i < finder->lines.count; i++) {
        Line *line = HASH_AT(Line, finder->lines, i);

        if (line->explained < line->doubtful - line->doubtful / 4)
            line->usual = 0;
        finder->may_have_sure |= line->usual != 0;
    }
}

static void note_if_sure(Finder *finder, LoosePointer pointer)
{
    const Graph *graph = finder->graph;

    if ((candidates_met(pointer) & pointer.line->usual) || is_surely_a_table(graph, pointer)) {
        finder->sure = finder->sure ?: NEW_IN(graph->arena, uint8_t, graph->edges.count / 8 + 1);
        finder->sure[pointer.edge / 8] |= 1U << pointer.edge % 8;
    }
}

uint8_t *offsets_find_sure(const Graph *graph)
{
    NodeId first = 0;

    while (first < graph->block_count && graph->kind[first] != LEAK_POSSIBLE)
        first++;
    if (first == graph->block_count)
        return NULL;
    Finder finder = {graph, .lines.arena = graph->arena, .counts.arena = graph->arena,
                     .line_of_origin = NEW_IN(graph->arena, Line *, graph->origins.count),
                     .marks = NEW_IN(graph->arena, uint8_t, graph->block_count)};

    group_by_line(&finder);
    each_loose_pointer(&finder, count_pointer);
    choose_candidates(&finder);
    each_loose_pointer(&finder, mark_target);
    judge_lines(&finder);
    if (finder.may_have_sure)
        each_loose_pointer(&finder, note_if_sure);

    hash_destroy(&finder.lines);
    hash_destroy(&finder.counts);
    arena_free(graph->arena, finder.line_of_origin);
    arena_free(graph->arena, finder.marks);
    return finder.sure;
}
