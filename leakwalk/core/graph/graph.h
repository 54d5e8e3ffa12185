/* The heap graph: which block or root points at which block, at one moment. It holds no contents,
 * and nothing in it needs the program any more.
 *
 * A node is a block or, numbered after the blocks, a root. Blocks are in order of address, and do
 * not overlap. An edge is an aligned word, of a root or of a block or its padding, that points at
 * or into a block. It is *firm* if it points at the start, or a heuristic vouches for it.
 *
 * The graph lives in an arena, and so does all that is worked out from it. */
#pragma once

#include "core/model/chain.h"
#include "core/model/inspection.h"
#include "core/model/notes.h"
#include "core/model/run.h"

typedef unsigned NodeId;
#define NO_NODE (~(NodeId)0)

typedef unsigned Edge;
#define EDGE_LOOSE 0x80000000U /* Not firm. */
#define EDGE_TARGET(edge) ((edge) & ~EDGE_LOOSE)
#define NO_EDGE (~0U)

/* What many blocks have in common. */
typedef struct {
    ContextId context;
    const char *class;   /* Of the C++ object that they start with, or NULL. Interned. */
    bool is_collectable; /* Any pointer into one holds it, and with none it is garbage. */
    bool is_ignored;     /* They hold others, but are themselves in no answer. */
    size_t huge_size;    /* A block too large for its record has an origin of its own. */
} Origin;

static inline bool origins_differ(const Origin *one, const Origin *other)
{
    return one->context != other->context || one->class != other->class ||
           one->is_collectable != other->is_collectable || one->is_ignored != other->is_ignored ||
           one->huge_size != other->huge_size;
}

typedef struct {
    Addr start;
    uint32_t size; /* Use graph_size. */
    unsigned origin;
} GraphBlock;

/* All that is known of an edge. */
typedef struct {
    NodeId target;
    bool is_firm;
    Addr address;         /* Of the word; for a register, 0. */
    size_t inside;        /* How far into the target it points. */
    const char *variable; /* What debug info or Python calls the word, or NULL. */
    ContextId stored_in;  /* Who put it there, or CONTEXT_UNKNOWN. */
} Pointer;

typedef struct {
    Arena *arena;
    unsigned word_bytes; /* Of the program's pointers. */
    GraphBlock *blocks;
    Epoch *epochs; /* By block; NULL if all are 0. */
    unsigned block_count, node_count;
    Table origins;        /* Of Origin. */
    Table roots;          /* Of Root. */
    unsigned *first_edge; /* By node, and one more. A node's edges are in order of address. */
    Table edges;          /* Of Edge. */

    /* The rest of each Pointer, which graph_pointer puts together. */
    Table block_words; /* Of uint32_t, by edge: which of its block's aligned words it is. */
    Table root_words;  /* Of RootWord, by edge from the first of a root. */
    Table insides;     /* Of uint32_t, by edge, up to the last that is not to a block's start. */
    Table far_insides; /* The same for the upper 32 bits. */
    Table names;       /* Of texts, by edge, up to the last of a block's that has one. */
    Table stores;      /* Of ContextId, by edge, up to the last of which that is known. */

    Table notes;             /* Of BlockNote, in order of block. */
    HashTable *cycle_losses; /* For last_losses.c, which fills it when it is first asked. */

    uint8_t *kind; /* By block: a LeakKind. */
    /* By block: the one before it on its shortest chain, from the most trusted kind of root that
     * has a firm one. A definitely lost block has NO_NODE, and heads the chains of those that it
     * leads to. */
    NodeId *holder;
    /* See kinds.h. Both arrays are NULL if only the firm edges are sure. */
    uint8_t *sure_edges; /* A bit for each loose edge. */
    uint8_t *firm_kind;  /* By held block: its kind by firm edges alone. */
    bool trusts_offsets;
    Rounding rounding; /* Of its sizes. */

    struct Typing *typing; /* Or NULL. */
} Graph;

typedef struct {
    Addr address;
    const char *variable;
} RootWord;

typedef struct {
    NodeId block;
    Note note;
} BlockNote;

static inline Edge graph_edge(const Graph *graph, unsigned index)
{
    return *TABLE_AT(Edge, graph->edges, index);
}

static inline bool graph_has_pointers(const Graph *graph, NodeId node)
{
    return graph->first_edge[node] < graph->first_edge[node + 1];
}

/* NULL for a block. */
static inline Root *graph_root(const Graph *graph, NodeId node)
{
    return node < graph->block_count ? NULL
                                     : TABLE_AT(Root, graph->roots, node - graph->block_count);
}

static inline Origin *graph_origin(const Graph *graph, NodeId block)
{
    return TABLE_AT(Origin, graph->origins, graph->blocks[block].origin);
}

/* 0 for a root. */
static inline size_t graph_size(const Graph *graph, NodeId node)
{
    if (node >= graph->block_count)
        return 0;
    uint32_t size = graph->blocks[node].size;
    return LIKELY(size != UINT32_MAX) ? size : graph_origin(graph, node)->huge_size;
}

/* 0 for a block that is ignored, too. */
static inline size_t graph_counted_size(const Graph *graph, NodeId node)
{
    return node < graph->block_count && graph_origin(graph, node)->is_ignored
               ? 0
               : graph_size(graph, node);
}

static inline ContextId graph_context(const Graph *graph, NodeId block)
{
    return graph_origin(graph, block)->context;
}

static inline Epoch graph_epoch(const Graph *graph, NodeId block)
{
    return graph->epochs ? graph->epochs[block] : 0;
}

static inline ContextId graph_stored_in(const Graph *graph, unsigned edge)
{
    return edge < graph->stores.count ? *TABLE_AT(ContextId, graph->stores, edge) : CONTEXT_UNKNOWN;
}

/* How far into its target an edge points. */
static inline size_t graph_inside(const Graph *graph, unsigned edge)
{
    ULong inside = edge < graph->insides.count ? *TABLE_AT(uint32_t, graph->insides, edge) : 0;

    if (UNLIKELY(edge < graph->far_insides.count))
        inside |= (ULong)*TABLE_AT(uint32_t, graph->far_insides, edge) << 32;
    return (size_t)inside;
}

/* What Python calls a block's word, such as "Session.token", or NULL. */
static inline const char *graph_edge_name(const Graph *graph, unsigned edge)
{
    return edge < graph->names.count ? *TABLE_AT(const char *, graph->names, edge) : NULL;
}

/* The number of a block's first note, if it has any. O(log notes). */
unsigned graph_first_note(const Graph *graph, NodeId block);

/* The note with this number, or NULL if that is not one of the block's. */
static inline const Note *graph_note(const Graph *graph, NodeId block, unsigned number)
{
    const BlockNote *found =
        number < graph->notes.count ? TABLE_AT(BlockNote, graph->notes, number) : NULL;

    return found && found->block == block ? &found->note : NULL;
}

/* The block that holds an address, or NO_NODE. O(log blocks). */
NodeId graph_block_at(const Graph *graph, Addr address);

/* Of the word that is one of the node's edges; for a register, 0. */
static inline Addr graph_word_address(const Graph *graph, NodeId from, unsigned edge)
{
    if (from >= graph->block_count)
        return TABLE_AT(RootWord, graph->root_words, edge - graph->block_words.count)->address;
    return ROUND_UP(graph->blocks[from].start, graph->word_bytes) +
           (Addr)*TABLE_AT(uint32_t, graph->block_words, edge) * graph->word_bytes;
}

/* `edge` is one of the node's. */
static inline Pointer graph_pointer(const Graph *graph, NodeId from, unsigned edge)
{
    Edge word = graph_edge(graph, edge);

    return (Pointer){
        EDGE_TARGET(word),
        !(word & EDGE_LOOSE),
        graph_word_address(graph, from, edge),
        graph_inside(graph, edge),
        from < graph->block_count
            ? graph_edge_name(graph, edge)
            : TABLE_AT(RootWord, graph->root_words, edge - graph->block_words.count)->variable,
        graph_stored_in(graph, edge)};
}

/* The first edge from one node to a block's start, or else the first into it. O(edges of `from`).
 */
unsigned graph_best_edge(const Graph *graph, NodeId from, NodeId to);

/* One word of a root, or with NO_EDGE the root as a whole. */
ChainRoot graph_root_word(const Graph *graph, NodeId root, unsigned edge);

/* By block: the root or lost block that its chain starts at. O(blocks). */
NodeId *graph_chain_tops(const Graph *graph);

/* Whether all that the comments here promise holds. O(nodes + edges log edges). */
bool graph_is_valid(const Graph *graph);
