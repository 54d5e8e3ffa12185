#include "native/library/counting/stack_tree.h"

#include "native/library/base/own_memory.h"
#include "native/library/counting/generated_code.h"
#include "native/library/counting/objects.h"
#include "native/library/counting/scripts.h"
#include "native/library/counting/shared_ledger.h"
#include "native/library/sharing/journal.h"
#include "native/shared/target.h"

enum { CHUNK_BITS = 13, CHUNK_NODES = 1 << CHUNK_BITS, MOST_NODES = 1 << 26, FIRST_BITS = 12 };

/* The object of a node that is a line of a script, which has the line's number for an address. */
enum { IN_SCRIPT = UINT16_MAX };

typedef struct {
    Addr return_address;
    StackNode parent;
    SiteId site;
    uint16_t object, allocator;
} Node;

/* Open addressing, at most half full. */
typedef struct {
    unsigned bits;
    StackNode slots[];
} Index;

static Node *chunks[MOST_NODES / CHUNK_NODES];
static Node roots[NODE_FIRST_CALL];
static StackNode end = NODE_FIRST_CALL;
static SiteId last_site;
static Index *node_index;

static Node *node_at(StackNode id)
{
    return id < NODE_FIRST_CALL ? &roots[id] : &chunks[id >> CHUNK_BITS][id % CHUNK_NODES];
}

/* The slot of this call in this object, or else an empty one. With `any_loaded`, the object is any
 * that is still loaded. */
static StackNode *slot_for(Index *index, const Node *wanted, bool any_loaded)
{
    unsigned mixed = (unsigned)wanted->return_address + wanted->parent * 0xc2b2ae35U;

    for (unsigned at = (mixed ^ mixed >> 15) * 0x9e3779b1U >> (32 - index->bits);; at++) {
        StackNode *slot = &index->slots[at % (1U << index->bits)];
        const Node *node = node_at(*slot);

        if (!*slot ||
            (node->parent == wanted->parent && node->return_address == wanted->return_address &&
             (any_loaded ? node->object != IN_SCRIPT && object_is_loaded(node->object)
                         : node->object == wanted->object)))
            return slot;
    }
}

static size_t index_bytes(unsigned bits)
{
    return sizeof(Index) + (sizeof(StackNode) << bits);
}

static bool has_room(void)
{
    Index *old = node_index;
    Node **chunk = &chunks[end >> CHUNK_BITS];

    if (end == MOST_NODES - 1 || (!*chunk && !(*chunk = own_map(CHUNK_NODES * sizeof(Node)))))
        return false;
    if (old && end < 1U << (old->bits - 1))
        return true;

    unsigned bits = old ? old->bits + 2 : FIRST_BITS;
    Index *larger = own_map(index_bytes(bits));

    if (!larger)
        return false;
    larger->bits = bits;
    for (StackNode id = NODE_FIRST_CALL; id < end; id++)
        *slot_for(larger, node_at(id), false) = id;
    __atomic_store_n(&node_index, larger, __ATOMIC_RELEASE);
    if (old)
        own_unmap(old, index_bytes(old->bits));
    return true;
}

static void describe(const Node *node)
{
    if (node->object == IN_SCRIPT)
        JOURNAL(JOURNAL_SCRIPT_NODE, node->parent, node->return_address);
    else
        JOURNAL(JOURNAL_NODE, node->parent, node->return_address, node->object);
}

/* False if other generated code has come to its address. */
static bool is_current(StackNode id)
{
    return id &&
           (node_at(id)->object || generated_code_is_current(node_at(id)->return_address, id));
}

/* There is room for one more. */
static StackNode find_or_add(const Node *wanted)
{
    StackNode *slot = slot_for(node_index, wanted, false);

    if (is_current(*slot))
        return *slot;
    if (!wanted->object)
        generated_code_note_node(wanted->return_address, end);
    *node_at(end) = *wanted;
    describe(wanted);
    return *slot = __atomic_fetch_add(&end, 1, __ATOMIC_ACQ_REL);
}

StackNode stack_tree_child(StackNode parent, Addr return_address, unsigned limit)
{
    static Node wanted;
    StackNode *slot;

    wanted = (Node){return_address, .parent = parent};
    if (!parent)
        return 0;
    if (node_index && is_current(*(slot = slot_for(node_index, &wanted, true))))
        return *slot;
    if (end >= limit || !has_room())
        return 0;

    /* Finding its object may show that one has been loaded again. */
    wanted.object = object_number_at((return_address & ~THUMB_BIT) - 1);
    return find_or_add(&wanted);
}

StackNode stack_tree_line(StackNode parent, unsigned line, unsigned limit)
{
    Node wanted = {line, parent, .object = IN_SCRIPT};

    if (!parent)
        return 0;
    if (end < limit && has_room())
        return find_or_add(&wanted);
    return node_index ? *slot_for(node_index, &wanted, false) : 0;
}

static void describe_site(StackNode id)
{
    JOURNAL(JOURNAL_SITE, node_at(id)->site, id, node_at(id)->allocator);
}

SiteId stack_tree_site(StackNode id, Allocator allocator)
{
    Node *node = node_at(id);

    if (id && !node->site && shared_ledger_reach(last_site + 1)) {
        node->allocator = allocator;
        node->site = __atomic_add_fetch(&last_site, 1, __ATOMIC_ACQ_REL);
        describe_site(id);
    }
    return node->site;
}

bool stack_tree_describe_all(void)
{
    if (!shared_ledger_reach(last_site))
        return false;
    generated_code_start_session();
    objects_describe_all();
    scripts_describe_all();
    for (StackNode id = NODE_FIRST_CALL; id < end; id++)
        describe(node_at(id));
    for (StackNode id = NODE_WHOLE; id < end; id++) {
        if (node_at(id)->site)
            describe_site(id);
    }
    return true;
}
