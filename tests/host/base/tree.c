/* The search tree, and the map of ranges that is built on it. */
#include "core/base/range_map.h"
#include "support/cases.h"

enum { KEYS = 64 };

/* Both ends of the address space are among them. */
static Addr address_of(unsigned index)
{
    return index < KEYS / 2 ? index : (Addr)index - KEYS;
}

TEST(a_tree_finds_the_nearest_key)
{
    TreeNode nodes[KEYS];
    bool is_in[KEYS] = {0};
    Tree tree = {0};

    for (unsigned step = 0; step < 5000; step++) {
        unsigned index = random_below(KEYS);
        int above = (int)random_below(KEYS);
        int below = above;
        Addr key = address_of(above);

        nodes[index].key = address_of(index);
        if ((is_in[index] ^= true))
            tree_add(&tree, &nodes[index]);
        else
            tree_remove(&tree, &nodes[index]);
        while (above < KEYS && !is_in[above])
            above++;
        while (below >= 0 && !is_in[below])
            below--;
        EXPECT(tree_at_or_above(&tree, key) == (above < KEYS ? &nodes[above] : NULL));
        EXPECT(tree_at_or_below(&tree, key) == (below >= 0 ? &nodes[below] : NULL));
        EXPECT(tree_is_valid(&tree));
    }
}

static unsigned height(const TreeNode *node)
{
    unsigned lower = node ? height(node->lower) + 1 : 0;
    unsigned higher = node ? height(node->higher) + 1 : 0;

    return MAX(lower, higher);
}

TEST(evenly_spaced_keys_leave_a_tree_shallow)
{
    enum { BITS = 12 };
    static TreeNode nodes[1 << BITS];

    for (unsigned shift = 0; shift < 8 * sizeof(Addr) - BITS; shift += 4) {
        Tree tree = {0};

        for (unsigned i = 0; i < COUNT_OF(nodes); i++) {
            nodes[i].key = (Addr)i << shift;
            tree_add(&tree, &nodes[i]);
        }
        g_assert_cmpuint(height(tree.top), <, 4 * BITS);
    }
}

TEST(a_damaged_tree_is_not_valid)
{
    TreeNode nodes[KEYS];
    Tree tree = {0};

    for (unsigned i = 0; i < KEYS; i++) {
        nodes[i].key = i;
        tree_add(&tree, &nodes[i]);
    }
    EXPECT_NOTICED(tree_is_valid(&tree), nodes[3].key, KEYS);
}

typedef struct {
    MappedRange range;
    unsigned colour;
} Painted;

/* The model has a colour for each address, or 0. */
static void erase(const void *record, Addr first, Addr last, void *model)
{
    for (unsigned i = 0; i < KEYS; i++) {
        if (address_of(i) >= first && address_of(i) <= last) {
            EXPECT_EQUAL(((unsigned *)model)[i], ((const Painted *)record)->colour);
            ((unsigned *)model)[i] = 0;
        }
    }
}

TEST(a_range_map_agrees_with_painting_each_address)
{
    AddressMap map = {.record_size = sizeof(Painted)};
    unsigned model[KEYS] = {0};

    for (unsigned colour = 1; colour < 3000; colour++) {
        unsigned first = random_below(KEYS);
        unsigned last = first + random_bits(5) % (KEYS - first);
        bool paints = !one_in(3);

        range_remove(&map, address_of(first), address_of(last), erase, model);
        if (paints)
            range_add(&map, address_of(first), address_of(last), &(Painted){.colour = colour});
        for (unsigned i = first; i <= last; i++) {
            EXPECT_EQUAL(model[i], 0);
            model[i] = paints ? colour : 0;
        }
        for (unsigned i = 0; i < KEYS; i++) {
            const Painted *found = range_from(&map, address_of(i));

            EXPECT_EQUAL(found && found->range.first <= address_of(i) ? found->colour : 0,
                         model[i]);
        }
        EXPECT(tree_is_valid(&map.tree));
    }
    range_remove(&map, 0, ~(Addr)0, NULL, NULL);
    EXPECT(!range_from(&map, 0));
}
