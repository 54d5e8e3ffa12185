#include "core/graph/clue_tally.h"

#include "core/blame/labels.h"
#include "core/blame/view.h"
#include "core/graph/inlining.h"
#include "core/graph/last_losses.h"

typedef struct {
    HashNode node;
    Clue clue;
    ULong largest; /* The count of the stack that the clue names. */
} Sum;

static bool stacks_differ(const void *first, const void *second)
{
    const Clue *one = &((const Sum *)first)->clue;
    const Clue *other = &((const Sum *)second)->clue;

    return one->kind != other->kind || one->passed != other->passed ||
           memcmp(&one->evidence, &other->evidence, sizeof(NoteEvidence)) != 0;
}

static bool lines_differ(const void *first, const void *second)
{
    return ((const Sum *)first)->clue.kind != ((const Sum *)second)->clue.kind;
}

static void add_note(ClueTally *tally, const Note *note, ULong count)
{
    Sum wanted = {{note->context},
                  .clue = {note->kind, note->context, 0, note->passed, note->evidence}};

    HASH_NODE_LIKE(Sum, tally->stacks, wanted, stacks_differ)->clue.count += count;
}

/* What only a pool or a collector keeps is as good as lost. */
static LeakKind loss_of(const Graph *graph, NodeId block)
{
    if (graph->kind[block] != LEAK_GARBAGE)
        return graph->kind[block];
    return graph->holder[block] == NO_NODE ? LEAK_DEFINITE : LEAK_INDIRECT;
}

void clue_tally_add(ClueTally *tally, NodeId block)
{
    const Graph *graph = tally->graph;
    const Note *note;

    for (unsigned i = graph_first_note(graph, block); (note = graph_note(graph, block, i)); i++) {
        if (note_is_of_loss(note->kind) && graph->kind[block] == LEAK_DEFINITE)
            add_note(tally, last_loss(graph, block), 1);
        else if (!note_is_of_loss(note->kind) && note->kind != NOTE_USE &&
                 loss_of(graph, block) >= note->mildest)
            add_note(tally, note, note->amount);
    }
}

void clue_tally_add_with_cycle(ClueTally *tally, NodeId block)
{
    const Graph *graph = tally->graph;
    const Array *rest = graph->kind[block] == LEAK_DEFINITE ? rest_of_cycle(graph, block) : NULL;

    clue_tally_add(tally, block);
    for (size_t i = 0; i < array_size(rest); i++)
        clue_tally_add(tally, *ARRAY_AT(NodeId, rest, i));
}

/* Each place of loss is a mistake of its own, so the larger comes first however sure it is. */
static int rank_of(const Clue *clue)
{
    Grade grade = clue->evidence.grade;

    if (note_is_of_debt(clue->kind))
        return -(int)grade;
    grade = note_is_of_loss(clue->kind) ? MIN(grade, GRADE_LIKELY) : grade;
    return 4 * (GRADE_SURE - (int)grade) + 2 * note_is_of_loss(clue->kind) +
           (clue->kind == NOTE_NOT_KNOWN || clue->kind == NOTE_OTHERS_RELEASED);
}

static int most_telling_first(const void *first, const void *second)
{
    return THREE_WAY(rank_of(first), rank_of(second))
               ?: THREE_WAY(((const Clue *)second)->count, ((const Clue *)first)->count);
}

/* How many inlined frames of a clue's call are not those of its `since`. */
static unsigned frames_not_shared(const Clue *clue)
{
    if (context_is_root(clue->context) || context_is_root(clue->evidence.since))
        return 0;
    return inlined_apart(context_call(clue->context), context_call(clue->evidence.since));
}

static void lead_with_sure_loss(Array *clues)
{
    size_t at = 0;

    while (at < array_size(clues) && !note_is_of_loss(ARRAY_AT(Clue, clues, at)->kind))
        at++;
    if (at == array_size(clues) || note_is_of_debt(ARRAY_AT(Clue, clues, 0)->kind) ||
        ARRAY_AT(Clue, clues, at)->evidence.grade <= ARRAY_AT(Clue, clues, 0)->evidence.grade)
        return;
    for (Clue loss = *ARRAY_AT(Clue, clues, at); at > 0; at--) {
        *ARRAY_AT(Clue, clues, at) = *ARRAY_AT(Clue, clues, at - 1);
        *ARRAY_AT(Clue, clues, at - 1) = loss;
    }
}

/* Once a reference is blamed, where the last pointer went is only evidence. So is who took the
 * reference, once it is known who owed its release. A clue that blames other code is dropped. */
static void keep_one_answer(Array *clues)
{
    const Clue *first = array_at(clues, 0);

    for (size_t i = array_size(clues); i-- > 1;) {
        Clue *clue = array_at(clues, i);

        if (note_is_of_debt(first->kind) && note_is_of_loss(clue->kind) && clue->kind >= NOTE_LEFT)
            array_remove(clues, i);
        else if ((note_is_of_loss(clue->kind) && !note_is_of_loss(first->kind)) ||
                 (note_is_of_debt(first->kind) && !note_is_of_debt(clue->kind)))
            clue->evidence.grade = GRADE_NONE;
    }
}

Array *clue_tally_finish(ClueTally *tally, Arena *arena)
{
    HashTable lines = {.arena = tally->graph->arena};
    Array *clues = tally->stacks.count ? NEW_ARRAY_IN(arena, Clue) : NULL;

    for (unsigned i = 0; i < tally->stacks.count; i++) {
        Clue stack = HASH_AT(Sum, tally->stacks, i)->clue;

        stack.passed = stack.passed ?: frames_not_shared(&stack);
        const char *label = stack.context ? label_frame(view_frame(clue_view(&stack))) : NULL;
        Sum wanted = {{(uintptr_t)label}, .clue.kind = stack.kind};
        Sum *line = HASH_NODE_LIKE(Sum, lines, wanted, lines_differ);

        line->clue.count += stack.count;
        if (stack.count > line->largest) {
            line->largest = stack.count;
            line->clue.context = stack.context;
            line->clue.passed = stack.passed;
            line->clue.evidence = stack.evidence;
        }
    }
    for (unsigned i = 0; i < lines.count; i++)
        array_add(clues, &HASH_AT(Sum, lines, i)->clue);
    if (clues) {
        array_sort(clues, most_telling_first);
        lead_with_sure_loss(clues);
        keep_one_answer(clues);
    }
    hash_destroy(&lines);
    hash_destroy(&tally->stacks);
    return clues;
}
