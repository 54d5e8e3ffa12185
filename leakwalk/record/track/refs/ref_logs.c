#include "record/track/refs/ref_logs.h"

enum { DEEPEST = 48, MOST_NODES = 1 << 19, MOST_OWN_SUMS = 1 << 19, IS_OWN = 1U << 31 };

/* The last step of a shared history, whose number is the node's. */
typedef struct {
    History parent;
    ContextId context;
    CounterId counter;
    History same_as; /* Itself, or a shorter one that says as much. */
    CounterId told;  /* See history_is_new_to. */
    int16_t change, value;
    uint8_t depth;
    bool has_risen, is_draining;
} Node;

typedef struct {
    HashNode node;
    CounterId counter;
    Tally tally;
} OwnSum;

typedef struct {
    CounterId counter;
    WordPast past;
} OwnWord;

typedef struct {
    HashTable sums;
    OwnWord *words;
    unsigned word_count;
    History next_unused;
} OwnHistory;

/* Open addressing, at most half full. A node of a HashTable would be twice the size. */
static struct {
    Table nodes;
    History *slots;
    unsigned bits;
} shared;

static struct {
    Table records;
    History first_unused;
    unsigned sums;
} own;

static Node *node_of(History history)
{
    return TABLE_AT(Node, shared.nodes, history);
}

static OwnHistory *own_of(History history)
{
    return TABLE_AT(OwnHistory, own.records, history - IS_OWN);
}

static WordPast after_step(WordPast past, ContextId context, int change)
{
    return (WordPast){true, past.has_risen || (change > 0 && past.is_known),
                      change < 0 && past.last == context, past.value + change, context};
}

static OwnWord *find_word(const OwnHistory *history, CounterId counter)
{
    for (unsigned i = 0; i < history->word_count; i++) {
        if (history->words[i].counter == counter)
            return &history->words[i];
    }
    return NULL;
}

WordPast history_of_word(History history, CounterId counter)
{
    if (history == HISTORY_FORGOTTEN)
        return (WordPast){0};
    if (history & IS_OWN) {
        const OwnWord *word = find_word(own_of(history), counter);

        return word ? word->past : (WordPast){0};
    }
    for (; history; history = node_of(history)->parent) {
        const Node *node = node_of(history);

        if (node->counter == counter)
            return (WordPast){true, node->has_risen, node->is_draining, node->value, node->context};
    }
    return (WordPast){0};
}

static bool sums_differ(const void *first, const void *second)
{
    const OwnSum *one = first;
    const OwnSum *other = second;

    return one->counter != other->counter;
}

static void add_to_own(OwnHistory *history, CounterId counter, ContextId context, int change)
{
    OwnSum wanted = {{2 * context + (change < 0)}, counter, {context, 0, change < 0 ? DEEPEST : 0}};
    OwnWord *word = find_word(history, counter);

    if (!word) {
        history->words = arena_resize(NULL, history->words, history->word_count + 1, sizeof *word);
        word = &history->words[history->word_count++];
        *word = (OwnWord){.counter = counter};
    }
    word->past = after_step(word->past, context, change);

    Tally *tally = &HASH_NODE_LIKE(OwnSum, history->sums, wanted, sums_differ)->tally;
    own.sums += !tally->sum;
    /* After a billion steps, only a difference of sums could tell, and that is lost. */
    if (__builtin_add_overflow(tally->sum, change, &tally->sum)) {
        tally->sum = change;
        tally->context = CONTEXT_UNKNOWN;
    }
}

/* Gives how many there are, oldest first. */
static unsigned list_nodes(History history, const Node *nodes[DEEPEST])
{
    unsigned count = history ? node_of(history)->depth : 0;

    for (unsigned i = count; i > 0; history = node_of(history)->parent)
        nodes[--i] = node_of(history);
    return count;
}

static History make_own(History history)
{
    const Node *nodes[DEEPEST];
    History made = own.first_unused ?: IS_OWN | table_append(&own.records, sizeof(OwnHistory));

    own.first_unused = own_of(made)->next_unused;
    for (unsigned i = 0, count = list_nodes(history, nodes); i < count; i++) {
        if (!counter_by_id(nodes[i]->counter)->is_rejected)
            add_to_own(own_of(made), nodes[i]->counter, nodes[i]->context, nodes[i]->change);
    }
    return made;
}

void history_end(History history)
{
    if (!(history & IS_OWN) || history == HISTORY_FORGOTTEN)
        return;
    OwnHistory *ended = own_of(history);
    own.sums -= ended->sums.count;
    hash_destroy(&ended->sums);
    platform_release(ended->words);
    *ended = (OwnHistory){.next_unused = own.first_unused};
    own.first_unused = history;
}

/* The slot that holds a node like this one, or an empty one. */
static History *slot_for(const Node *wanted)
{
    unsigned mixed = wanted->parent * 0xc2b2ae35U + wanted->context * 0x85ebca6bU + wanted->counter;

    for (unsigned at = (mixed ^ mixed >> 15) * 0x9e3779b1U >> (32 - shared.bits);; at++) {
        History *slot = &shared.slots[at & ((1U << shared.bits) - 1)];
        const Node *node = node_of(*slot);

        if (!*slot || (node->parent == wanted->parent && node->context == wanted->context &&
                       node->counter == wanted->counter && node->change == wanted->change))
            return slot;
    }
}

static void grow_slots(void)
{
    table_reach(&shared.nodes, HISTORY_EMPTY, sizeof(Node));
    platform_release(shared.slots);
    shared.bits = MAX(shared.bits + 1, 8);
    shared.slots = NEW_ZEROED(History, 1U << shared.bits);
    for (History history = 1; history < shared.nodes.count; history++)
        *slot_for(node_of(history)) = history;
}

static bool is_same_step(const Node *one, const Node *other)
{
    return one->counter == other->counter && one->context == other->context &&
           one->change == other->change;
}

/* A loop that takes a reference and gives it back must not lengthen a history for ever. */
static bool repeats_a_pair(const Node *fall)
{
    const Node *rise = node_of(fall->parent);

    if (fall->change > 0 || rise->counter != fall->counter || rise->change != -fall->change)
        return false;
    for (const Node *node = node_of(rise->parent); node->parent; node = node_of(node->parent)) {
        if (is_same_step(node, fall) && is_same_step(node_of(node->parent), rise))
            return true;
    }
    return false;
}

/* HISTORY_EMPTY if the tree has no room. */
static History add_shared(Node node)
{
    if (UNLIKELY(shared.nodes.count * 2 + 2 > 1U << shared.bits) &&
        shared.nodes.count < MOST_NODES - 1)
        grow_slots();
    History *slot = slot_for(&node);
    if (LIKELY(*slot))
        return node_of(*slot)->same_as;
    if (node_of(node.parent)->depth == DEEPEST || shared.nodes.count == MOST_NODES - 1)
        return HISTORY_EMPTY;

    WordPast past =
        after_step(history_of_word(node.parent, node.counter), node.context, node.change);
    node.value = (int16_t)past.value;
    node.has_risen = past.has_risen;
    node.is_draining = past.is_draining;
    node.depth = node_of(node.parent)->depth + 1;
    *slot = shared.nodes.count;
    node.same_as = repeats_a_pair(&node) ? node_of(node.parent)->parent : *slot;
    TABLE_ADD(Node, shared.nodes, node);
    return node.same_as;
}

History history_add(History history, CounterId counter, ContextId context, int change)
{
    enum { LARGEST_SHARED = INT16_MAX / DEEPEST };

    if (history == HISTORY_FORGOTTEN)
        return history;
    if (!(history & IS_OWN) && change <= LARGEST_SHARED && change >= -LARGEST_SHARED) {
        History longer = add_shared((Node){history, context, counter, .change = (int16_t)change});

        if (LIKELY(longer))
            return longer;
    }
    if (!(history & IS_OWN))
        history = make_own(history);
    add_to_own(own_of(history), counter, context, change);
    if (LIKELY(own.sums <= MOST_OWN_SUMS))
        return history;
    history_end(history);
    return HISTORY_FORGOTTEN;
}

static History own_without(const OwnHistory *history, CounterId counter)
{
    History rest = HISTORY_EMPTY;

    for (unsigned i = 0; i < history->sums.count; i++) {
        const OwnSum *sum = HASH_AT(OwnSum, history->sums, i);

        if (sum->counter != counter) {
            rest = rest ?: make_own(HISTORY_EMPTY);
            add_to_own(own_of(rest), sum->counter, sum->tally.context, sum->tally.sum);
        }
    }
    return rest;
}

History history_without(History history, CounterId counter)
{
    const Node *nodes[DEEPEST];
    History rest = HISTORY_EMPTY;

    if (history & IS_OWN)
        return history == HISTORY_FORGOTTEN ? history : own_without(own_of(history), counter);
    for (unsigned i = 0, count = list_nodes(history, nodes); i < count; i++) {
        if (nodes[i]->counter != counter && !counter_by_id(nodes[i]->counter)->is_rejected)
            rest = history_add(rest, nodes[i]->counter, nodes[i]->context, nodes[i]->change);
    }
    return rest;
}

static void add_to_tallies(Array *tallies, const Node *node)
{
    for (size_t i = 0; i < array_size(tallies); i++) {
        Tally *tally = ARRAY_AT(Tally, tallies, i);

        if (tally->context == node->context && (tally->sum < 0) == (node->change < 0)) {
            tally->sum += node->change;
            tally->order = node->change < 0 ? node->depth : tally->order;
            return;
        }
    }
    array_add(tallies, &(Tally){node->context, node->change, node->depth});
}

Array *history_tallies(History history, CounterId counter)
{
    Array *tallies = NEW_ARRAY(Tally);
    const Node *nodes[DEEPEST];

    if (!(history & IS_OWN)) {
        for (unsigned i = 0, count = list_nodes(history, nodes); i < count; i++) {
            if (nodes[i]->counter == counter)
                add_to_tallies(tallies, nodes[i]);
        }
    } else if (history != HISTORY_FORGOTTEN) {
        for (unsigned i = 0; i < own_of(history)->sums.count; i++) {
            const OwnSum *sum = HASH_AT(OwnSum, own_of(history)->sums, i);

            if (sum->counter == counter)
                array_add(tallies, &sum->tally);
        }
    }
    return tallies;
}

bool history_is_long(History history)
{
    return history == HISTORY_FORGOTTEN ||
           ((history & IS_OWN) && own_of(history)->sums.count > DEEPEST);
}

bool history_is_new_to(History history, CounterId counter)
{
    if (history & IS_OWN)
        return true;
    /* Its words end in the order of their counters, the highest first. */
    CounterId *told = &node_of(history)->told;
    if (*told && *told <= counter)
        return false;
    *told = counter;
    return true;
}
