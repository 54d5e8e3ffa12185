#include "support/cases.h"

typedef struct {
    HashNode node;
    unsigned name;
} Named;

static bool names_differ(const void *wanted, const void *stored)
{
    return ((const Named *)wanted)->name != ((const Named *)stored)->name;
}

/* The model is a list in the table's order. Several names share each key. */
static void churn(unsigned names, unsigned names_to_a_key)
{
    g_auto(HashTable) table = {0};
    g_autoptr(GPtrArray) model = g_ptr_array_new();
    g_autofree Named **by_name = g_new0(Named *, names);

    for (unsigned step = 0; step < 3000; step++) {
        unsigned name = random_below(names);
        Named wanted = {{name / names_to_a_key}, name};

        EXPECT(hash_find_like(&table, &wanted, names_differ) == by_name[name]);
        if (by_name[name] && one_in(2)) {
            hash_remove(&table, by_name[name]);
            g_ptr_array_remove_fast(model, by_name[name]);
            g_clear_pointer(&by_name[name], platform_release);
        } else if (by_name[name]) {
            EXPECT(HASH_NODE_LIKE(Named, table, wanted, names_differ) == by_name[name]);
        } else {
            by_name[name] = HASH_NODE_LIKE(Named, table, wanted, names_differ);
            g_ptr_array_add(model, by_name[name]);
        }
        EXPECT(hash_is_valid(&table));
        g_assert_cmpmem(table.nodes, table.count * sizeof(void *), model->pdata,
                        model->len * sizeof(void *));
    }
}

TEST(a_hash_table_agrees_with_a_list)
{
    churn(3, 1);
    churn(12, 5);
    churn(40, 40);
    churn(300, 3);
}

TEST(keys_are_numbered_as_they_are_first_seen)
{
    g_auto(HashTable) table = {0};
    bool is_new;

    EXPECT(!hash_find(&table, 0));
    for (unsigned i = 0; i < 2000; i++) {
        EXPECT_EQUAL(hash_number(&table, (uintptr_t)(i % 1000) << 20, &is_new), i % 1000);
        EXPECT_EQUAL(is_new, i < 1000);
    }
    hash_destroy(&table);
    EXPECT_EQUAL(HASH_NODE(Named, table, 7)->name, 0);
    EXPECT_EQUAL(table.count, 1);
}

TEST(a_damaged_hash_table_is_not_valid)
{
    g_auto(HashTable) table = {0};

    for (unsigned key = 0; key < 100; key++)
        hash_number(&table, key, NULL);
    EXPECT_NOTICED(hash_is_valid(&table), table.nodes[5]->key, 1000);
    EXPECT_NOTICED(hash_is_valid(&table), table.count, 99);
}
