#include "core/answers/idle.h"

#include "core/blame/ranking.h"
#include "core/graph/chains.h"

/* Finds an answer's lines by their labels. */
typedef struct {
    HashNode node;
    IdleLine *line[UNUSED_KINDS];
    Array *blocks[UNUSED_KINDS]; /* Of NodeId. */
} Entry;

static HashTable index_lines(const IdleAnswer *answer, Arena *arena)
{
    HashTable index = {.arena = arena};

    for (unsigned kind = 0; kind < UNUSED_KINDS; kind++) {
        for (size_t i = 0; i < array_size(answer->rankings[kind].lines); i++) {
            IdleLine *line = ARRAY_AT(IdleLine, answer->rankings[kind].lines, i);

            HASH_NODE(Entry, index, (uintptr_t)line->label)->line[kind] = line;
        }
    }
    return index;
}

static Entry *entry_of(const HashTable *index, ContextId context)
{
    return hash_find(index, (uintptr_t)ranking_label(context));
}

/* Deletes the usage. */
static IdleRanking rank(Array *usage, const IdleQuestion *question, Arena *arena)
{
    IdleRanking ranking = {usage_total(usage), NEW_ARRAY_IN(arena, IdleLine)};
    Array *ranks = ranking_of(usage);

    for (size_t i = 0; i < MIN(array_size(ranks), question->most_lines); i++) {
        const Rank *line = ARRAY_AT(Rank, ranks, i);

        if (line->bytes >= MAX(question->least_bytes, 1))
            array_add(ranking.lines,
                      &(IdleLine){line->label, .unused = {0, line->bytes, line->blocks}});
    }
    array_delete(ranks);
    array_delete(usage);
    return ranking;
}

static void sum_lines(const IdleAnswer *answer, const UseProfile *use, Arena *arena)
{
    HashTable index = index_lines(answer, arena);

    for (size_t i = 0; index.count && i < array_size(use->groups); i++) {
        const UseGroup *group = ARRAY_AT(UseGroup, use->groups, i);
        const Entry *entry = entry_of(&index, group->share.context);

        for (unsigned kind = 0; entry && kind < UNUSED_KINDS; kind++) {
            if (entry->line[kind])
                use_sum_add(&entry->line[kind]->use, group);
        }
    }
    hash_destroy(&index);
}

IdleAnswer idle_in_run(const UseProfile *use, IdleQuestion question)
{
    IdleAnswer answer = {question, .has_freed_blocks = true};

    for (unsigned kind = 0; kind < UNUSED_KINDS; kind++) {
        Array *usage = NEW_ARRAY(Share);

        for (size_t i = 0; i < array_size(use->groups); i++) {
            const UseGroup *group = ARRAY_AT(UseGroup, use->groups, i);

            if (group->kind == kind && use_group_is_held_unused(group))
                array_add(usage, &group->share);
        }
        answer.rankings[kind] = rank(usage, &question, NULL);
    }
    sum_lines(&answer, use, NULL);
    return answer;
}

static const Note *note_of_use(const Graph *graph, NodeId block)
{
    unsigned number = graph_first_note(graph, block);

    while (graph_note(graph, block, number) && graph_note(graph, block, number)->kind != NOTE_USE)
        number++;
    return graph_note(graph, block, number);
}

/* A block of which nothing is known, or that is in no answer, counts as busy. */
static UseKind kind_of(const Graph *graph, NodeId block, Epoch since)
{
    const Note *note = note_of_use(graph, block);

    if (!note || graph_origin(graph, block)->is_ignored || graph->kind[block] == LEAK_GARBAGE)
        return USE_BUSY;
    BlockUse use = block_use_unpack(note->amount);
    if (!since || use.kind < USE_IDLE)
        return use.kind;
    return use.epoch < since ? USE_IDLE : USE_BUSY;
}

/* By origin, and then by kind. */
static Share *sum_origins(const Graph *graph, Epoch since)
{
    Share *shares = NEW_IN(graph->arena, Share, (size_t)graph->origins.count * USE_KINDS);

    for (NodeId block = 0; block < graph->block_count; block++) {
        Share *share =
            &shares[graph->blocks[block].origin * USE_KINDS + kind_of(graph, block, since)];

        *share = (Share){graph_context(graph, block), share->bytes + (Long)graph_size(graph, block),
                         share->blocks + 1};
    }
    return shares;
}

IdleAnswer idle_in_graph(const Graph *graph, const UseProfile *use, IdleQuestion question)
{
    IdleAnswer answer = {.question = question};
    Share *shares = sum_origins(graph, question.since);

    for (unsigned kind = 0; kind < UNUSED_KINDS; kind++) {
        Array *usage = NEW_ARRAY_IN(graph->arena, Share);

        for (unsigned id = 0; id < graph->origins.count; id++) {
            if (shares[id * USE_KINDS + kind].blocks)
                array_add(usage, &shares[id * USE_KINDS + kind]);
        }
        answer.rankings[kind] = rank(usage, &question, graph->arena);
    }
    arena_free(graph->arena, shares);
    sum_lines(&answer, use, graph->arena);
    idle_find_chains(&answer, graph);
    return answer;
}

static void deal_blocks(const Graph *graph, const HashTable *index, Epoch since)
{
    Entry **entries = NEW_IN(graph->arena, Entry *, graph->origins.count);

    for (unsigned id = 0; id < graph->origins.count; id++)
        entries[id] = entry_of(index, TABLE_AT(Origin, graph->origins, id)->context);
    for (NodeId block = 0; block < graph->block_count; block++) {
        Entry *entry = entries[graph->blocks[block].origin];
        UseKind kind = entry ? kind_of(graph, block, since) : USE_BUSY;

        if (kind != USE_BUSY && entry->line[kind]) {
            entry->blocks[kind] = entry->blocks[kind] ?: NEW_ARRAY_IN(graph->arena, NodeId);
            array_add(entry->blocks[kind], &block);
        }
    }
    arena_free(graph->arena, entries);
}

void idle_find_chains(IdleAnswer *answer, const Graph *graph)
{
    HashTable index = index_lines(answer, graph->arena);
    ChainFinder finder = chain_finder(graph);

    deal_blocks(graph, &index, answer->question.since);
    for (unsigned i = 0; i < index.count; i++) {
        const Entry *entry = HASH_AT(Entry, index, i);

        for (unsigned kind = 0; kind < UNUSED_KINDS; kind++) {
            IdleLine *line = entry->line[kind];

            if (!entry->blocks[kind])
                continue;
            line->chains = NEW_ARRAY_IN(answer->rankings[kind].lines->arena, Chain);
            line->on_other_chains =
                chains_find(line->chains, &finder, entry->blocks[kind],
                            (ChainStyle){.most_chains = answer->question.most_chains});
            array_delete(entry->blocks[kind]);
        }
    }
    chain_finder_destroy(&finder);
    hash_destroy(&index);
}

void idle_share_chains(IdleAnswer *answer, const IdleAnswer *earlier)
{
    HashTable index = index_lines(earlier, NULL);

    for (unsigned kind = 0; kind < UNUSED_KINDS; kind++) {
        for (size_t i = 0; i < array_size(answer->rankings[kind].lines); i++) {
            IdleLine *line = ARRAY_AT(IdleLine, answer->rankings[kind].lines, i);
            const Entry *entry = hash_find(&index, (uintptr_t)line->label);

            if (entry && entry->line[kind]) {
                line->chains = entry->line[kind]->chains;
                line->on_other_chains = entry->line[kind]->on_other_chains;
            }
        }
    }
    hash_destroy(&index);
}
