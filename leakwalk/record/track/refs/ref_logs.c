#include "record/track/refs/ref_logs.h"

enum { DEEPEST = 48, MOST_NODES = 1 << 19, MOST_OWN_SUMS = 1 << 19, IS_OWN = 1U << 31 };

/* The last change of a shared log, whose number is the node's. */
typedef struct {
    RefLog parent;
    ContextId context;
    CounterId counter;
    RefLog same_as;    /* Itself, or a shorter one that says as much. */
    CounterId studied; /* The lowest that it has been studied for, or 0. */
    int16_t amount, value;
    uint8_t depth;
    bool was_incremented, is_counting_down;
} Node;

typedef struct {
    HashNode node;
    CounterId counter;
    ContextSum total;
} OwnSum;

typedef struct {
    CounterId counter;
    WordState state;
} OwnWord;

typedef struct {
    HashTable sums;
    OwnWord *words;
    unsigned word_count;
    RefLog next_unused;
} OwnLog;

/* Open addressing, at most half full. A node of a HashTable would be twice the size. */
static struct {
    Table nodes;
    RefLog *slots;
    unsigned bits;
} shared;

static struct {
    Table records;
    RefLog first_unused;
    unsigned sums;
} own;

static Node *node_of(RefLog log)
{
    return TABLE_AT(Node, shared.nodes, log);
}

static OwnLog *own_of(RefLog log)
{
    return TABLE_AT(OwnLog, own.records, log - IS_OWN);
}

static WordState after_change(WordState state, ContextId context, int amount)
{
    return (WordState){true, state.was_incremented || (amount > 0 && state.is_known),
                       amount < 0 && state.last == context, state.value + amount, context};
}

static OwnWord *find_word(const OwnLog *log, CounterId counter)
{
    for (unsigned i = 0; i < log->word_count; i++) {
        if (log->words[i].counter == counter)
            return &log->words[i];
    }
    return NULL;
}

WordState ref_log_state(RefLog log, CounterId counter)
{
    if (log == LOG_FORGOTTEN)
        return (WordState){0};
    if (log & IS_OWN) {
        const OwnWord *word = find_word(own_of(log), counter);

        return word ? word->state : (WordState){0};
    }
    for (; log; log = node_of(log)->parent) {
        const Node *node = node_of(log);

        if (node->counter == counter)
            return (WordState){true, node->was_incremented, node->is_counting_down, node->value,
                               node->context};
    }
    return (WordState){0};
}

static bool sums_differ(const void *first, const void *second)
{
    const OwnSum *one = first;
    const OwnSum *other = second;

    return one->counter != other->counter;
}

static void add_to_own(OwnLog *log, CounterId counter, ContextId context, int amount)
{
    OwnSum wanted = {{2 * context + (amount < 0)}, counter, {context, 0, amount < 0 ? DEEPEST : 0}};
    OwnWord *word = find_word(log, counter);

    if (!word) {
        log->words = arena_resize(NULL, log->words, log->word_count + 1, sizeof *word);
        word = &log->words[log->word_count++];
        *word = (OwnWord){.counter = counter};
    }
    word->state = after_change(word->state, context, amount);

    ContextSum *total = &HASH_NODE_LIKE(OwnSum, log->sums, wanted, sums_differ)->total;
    own.sums += !total->sum;
    /* If the sum overflows, the log can no longer be paired. An unknown context says so. */
    if (__builtin_add_overflow(total->sum, amount, &total->sum)) {
        total->sum = amount;
        total->context = CONTEXT_UNKNOWN;
    }
}

/* Gives how many there are, oldest first. */
static unsigned list_nodes(RefLog log, const Node *nodes[DEEPEST])
{
    unsigned count = log ? node_of(log)->depth : 0;

    for (unsigned i = count; i > 0; log = node_of(log)->parent)
        nodes[--i] = node_of(log);
    return count;
}

static RefLog make_own(RefLog log)
{
    const Node *nodes[DEEPEST];
    RefLog made = own.first_unused ?: IS_OWN | table_append(&own.records, sizeof(OwnLog));

    own.first_unused = own_of(made)->next_unused;
    for (unsigned i = 0, count = list_nodes(log, nodes); i < count; i++) {
        if (!counter_by_id(nodes[i]->counter)->is_rejected)
            add_to_own(own_of(made), nodes[i]->counter, nodes[i]->context, nodes[i]->amount);
    }
    return made;
}

void ref_log_free(RefLog log)
{
    if (!(log & IS_OWN) || log == LOG_FORGOTTEN)
        return;
    OwnLog *freed = own_of(log);
    CHECK(own.sums >= freed->sums.count);
    own.sums -= freed->sums.count;
    hash_destroy(&freed->sums);
    platform_release(freed->words);
    *freed = (OwnLog){.next_unused = own.first_unused};
    own.first_unused = log;
}

static bool is_same_change(const Node *one, const Node *other)
{
    return one->counter == other->counter && one->context == other->context &&
           one->amount == other->amount;
}

static unsigned hash_of(const Node *node, unsigned bits)
{
    unsigned mixed = node->parent * 0xc2b2ae35U + node->context * 0x85ebca6bU + node->counter;

    return (mixed ^ mixed >> 15) * 0x9e3779b1U >> (32 - bits);
}

/* The slot that holds a node like this one, or an empty one. */
static RefLog *slot_for(const Node *wanted)
{
    for (unsigned at = hash_of(wanted, shared.bits);; at++) {
        RefLog *slot = &shared.slots[at & ((1U << shared.bits) - 1)];
        const Node *node = node_of(*slot);

        if (!*slot || (node->parent == wanted->parent && is_same_change(node, wanted)))
            return slot;
    }
}

static void grow_slots(void)
{
    table_reach(&shared.nodes, LOG_EMPTY, sizeof(Node));
    platform_release(shared.slots);
    shared.bits = MAX(shared.bits + 1, 8);
    shared.slots = NEW_ZEROED(RefLog, 1U << shared.bits);
    for (RefLog log = 1; log < shared.nodes.count; log++)
        *slot_for(node_of(log)) = log;
}

/* A loop that takes a reference and gives it back must not lengthen a log for ever. */
static bool repeats_a_pair(const Node *decrement)
{
    const Node *increment = node_of(decrement->parent);

    if (decrement->amount > 0 || increment->counter != decrement->counter ||
        increment->amount != -decrement->amount)
        return false;
    for (const Node *node = node_of(increment->parent); node->parent;
         node = node_of(node->parent)) {
        if (is_same_change(node, decrement) && is_same_change(node_of(node->parent), increment))
            return true;
    }
    return false;
}

/* LOG_EMPTY if the tree has no room. */
static RefLog add_shared(Node node)
{
    if (UNLIKELY(shared.nodes.count * 2 + 2 > 1U << shared.bits) &&
        shared.nodes.count < MOST_NODES - 1)
        grow_slots();
    RefLog *slot = slot_for(&node);
    if (LIKELY(*slot))
        return node_of(*slot)->same_as;
    if (node_of(node.parent)->depth == DEEPEST || shared.nodes.count == MOST_NODES - 1)
        return LOG_EMPTY;

    WordState state =
        after_change(ref_log_state(node.parent, node.counter), node.context, node.amount);
    node.value = (int16_t)state.value;
    node.was_incremented = state.was_incremented;
    node.is_counting_down = state.is_counting_down;
    node.depth = node_of(node.parent)->depth + 1;
    *slot = shared.nodes.count;
    node.same_as = repeats_a_pair(&node) ? node_of(node.parent)->parent : *slot;
    TABLE_ADD(Node, shared.nodes, node);
    return node.same_as;
}

/* A loop makes the same few changes, and the large table would miss the processor's cache for each.
 */
static RefLog add_shared_or_recall(Node node)
{
    enum { BITS = 10 };
    static Node recent[1 << BITS];
    Node *known = &recent[hash_of(&node, BITS)];

    if (!known->same_as || known->parent != node.parent || !is_same_change(known, &node)) {
        node.same_as = add_shared(node);
        *known = node;
    }
    return known->same_as;
}

RefLog ref_log_add(RefLog log, CounterId counter, ContextId context, int amount)
{
    enum { LARGEST_SHARED = INT16_MAX / DEEPEST };

    if (log == LOG_FORGOTTEN)
        return log;
    if (!(log & IS_OWN) && amount <= LARGEST_SHARED && amount >= -LARGEST_SHARED) {
        RefLog longer =
            add_shared_or_recall((Node){log, context, counter, .amount = (int16_t)amount});

        if (LIKELY(longer))
            return longer;
    }
    if (!(log & IS_OWN))
        log = make_own(log);
    add_to_own(own_of(log), counter, context, amount);
    if (LIKELY(own.sums <= MOST_OWN_SUMS))
        return log;
    ref_log_free(log);
    return LOG_FORGOTTEN;
}

static RefLog own_without(const OwnLog *log, CounterId counter)
{
    RefLog rest = LOG_EMPTY;

    for (unsigned i = 0; i < log->sums.count; i++) {
        const OwnSum *sum = HASH_AT(OwnSum, log->sums, i);

        if (sum->counter != counter) {
            rest = rest ?: make_own(LOG_EMPTY);
            add_to_own(own_of(rest), sum->counter, sum->total.context, sum->total.sum);
        }
    }
    return rest;
}

RefLog ref_log_without(RefLog log, CounterId counter)
{
    const Node *nodes[DEEPEST];
    RefLog rest = LOG_EMPTY;

    if (log & IS_OWN)
        return log == LOG_FORGOTTEN ? log : own_without(own_of(log), counter);
    for (unsigned i = 0, count = list_nodes(log, nodes); i < count; i++) {
        if (nodes[i]->counter != counter && !counter_by_id(nodes[i]->counter)->is_rejected)
            rest = ref_log_add(rest, nodes[i]->counter, nodes[i]->context, nodes[i]->amount);
    }
    return rest;
}

static void add_to_sums(Array *totals, const Node *node)
{
    for (size_t i = 0; i < array_size(totals); i++) {
        ContextSum *total = ARRAY_AT(ContextSum, totals, i);

        if (total->context == node->context && (total->sum < 0) == (node->amount < 0)) {
            total->sum += node->amount;
            total->order = node->amount < 0 ? node->depth : total->order;
            return;
        }
    }
    array_add(totals, &(ContextSum){node->context, node->amount, node->depth});
}

Array *ref_log_sums(RefLog log, CounterId counter)
{
    Array *totals = NEW_ARRAY(ContextSum);
    const Node *nodes[DEEPEST];

    if (!(log & IS_OWN)) {
        for (unsigned i = 0, count = list_nodes(log, nodes); i < count; i++) {
            if (nodes[i]->counter == counter)
                add_to_sums(totals, nodes[i]);
        }
    } else if (log != LOG_FORGOTTEN) {
        for (unsigned i = 0; i < own_of(log)->sums.count; i++) {
            const OwnSum *sum = HASH_AT(OwnSum, own_of(log)->sums, i);

            if (sum->counter == counter)
                array_add(totals, &sum->total);
        }
    }
    return totals;
}

bool ref_log_is_long(RefLog log)
{
    return log == LOG_FORGOTTEN || ((log & IS_OWN) && own_of(log)->sums.count > DEEPEST);
}

bool ref_log_mark_studied(RefLog log, CounterId counter)
{
    if (log & IS_OWN)
        return true;
    /* A dying block's counters are studied from the highest id down, so one number is enough. */
    CounterId *studied = &node_of(log)->studied;
    if (*studied && *studied <= counter)
        return false;
    *studied = counter;
    return true;
}
