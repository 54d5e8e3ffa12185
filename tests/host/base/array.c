/* Arrays and tables. GLib's array is the model, and its sort is stable too. */
#include "support/host.h"

/* Of an odd size. */
typedef struct {
    uint8_t key, payload[2];
} Item;

static int by_key(const void *first, const void *second)
{
    return THREE_WAY(((const Item *)first)->key, ((const Item *)second)->key);
}

static void change_both(Array *array, GArray *model)
{
    Item items[9];
    unsigned count = random_below(COUNT_OF(items));
    unsigned index = random_below(model->len + 1);

    for (unsigned i = 0; i < COUNT_OF(items); i++)
        items[i] = (Item){random_below(8), {random_below(256), random_below(256)}};
    if (one_in(3)) {
        array_add_many(array, items, count);
        g_array_append_vals(model, items, count);
    } else if (one_in(3)) {
        EXPECT_EQUAL(array_add(array, items), model->len);
        g_array_append_vals(model, items, 1);
    } else if (one_in(3)) {
        array_sort(array, by_key);
        g_array_sort(model, by_key);
    } else if (one_in(3)) {
        array_reverse(array);
        for (unsigned i = 0; i < model->len; i++) {
            Item item = g_array_index(model, Item, i);

            g_array_prepend_vals(g_array_remove_index(model, i), &item, 1);
        }
    } else if (one_in(15)) {
        array_truncate(array, index + count);
        g_array_set_size(model, MIN(model->len, index + count));
    } else if (index < model->len) {
        array_remove(array, index);
        g_array_remove_index(model, index);
    }
}

TEST(an_array_agrees_with_glibs)
{
    g_auto(Arena) arena = {0};

    for (unsigned round = 0; round < 40; round++) {
        g_autoptr(Array) array = NEW_ARRAY_IN(round % 2 ? &arena : NULL, Item);
        g_autoptr(GArray) model = g_array_new(false, false, sizeof(Item));

        for (unsigned step = 0; step < 200; step++) {
            change_both(array, model);
            g_autoptr(Array) copy = array_copy(array);
            g_assert_cmpmem(copy->elements, array_size(copy) * sizeof(Item), model->data,
                            model->len * sizeof(Item));
            EXPECT(array_last(array) == (model->len ? array_at(array, model->len - 1) : NULL));
        }
    }
}

TEST(no_array_reads_as_an_empty_one)
{
    EXPECT_EQUAL(array_size(NULL), 0);
    EXPECT(!array_last(NULL));
    EXPECT_LIKE(WHY_STOPPED(array_at(NULL, 0)), "*failed check*");
}

static unsigned comparisons;

static int by_key_counted(const void *first, const void *second)
{
    comparisons++;
    return by_key(first, second);
}

TEST(sorting_takes_n_log_n_comparisons)
{
    enum { BITS = 12 };
    g_autoptr(Array) array = NEW_ARRAY(Item);

    for (unsigned i = 0; i < 1 << BITS; i++)
        array_add(array, &(Item){.key = ~i});
    array_sort(array, by_key_counted);
    g_assert_cmpuint(comparisons, <=, BITS << BITS);
}

typedef struct {
    Addr number, address;
} Placed;

static int by_address(const void *first, const void *second)
{
    return THREE_WAY(((const Placed *)first)->address, ((const Placed *)second)->address);
}

TEST(sorting_by_an_address_agrees_with_glibs_stable_sort)
{
    for (unsigned bits = 0; bits <= 8 * sizeof(Addr); bits++) {
        g_autoptr(Array) array = NEW_ARRAY(Placed);
        g_autoptr(GArray) model = g_array_new(false, false, sizeof(Placed));

        for (unsigned count = random_below(600); count-- > 0;) {
            Placed placed = {count, 0};

            for (unsigned bit = 0; bit < bits; bit++)
                placed.address = 2 * placed.address + one_in(3);
            array_add(array, &placed);
            g_array_append_val(model, placed);
        }
        const void *memory = array->elements;

        ARRAY_SORT_BY(Placed, array, address);
        EXPECT(array->elements == memory);
        g_array_sort(model, by_address);
        for (unsigned i = 0; i < model->len; i++)
            EXPECT_EQUAL(ARRAY_AT(Placed, array, i)->number,
                         g_array_index(model, Placed, i).number);
    }
}

TEST(a_tables_records_start_as_zeros_and_never_move)
{
    const unsigned counts[] = {0, 1, TABLE_CHUNK_RECORDS, 9 * TABLE_CHUNK_RECORDS + 1};

    for (unsigned round = 0; round < COUNT_OF(counts); round++) {
        Table table = {0};

        for (unsigned i = 0; i < counts[round]; i++) {
            void **record = TABLE_REACH(void *, table, i);

            EXPECT(!*record);
            *record = record;
        }
        EXPECT_EQUAL(table.count, counts[round]);
        for (unsigned i = 0; i < table.count; i++)
            EXPECT(*TABLE_AT(void *, table, i) == TABLE_AT(void *, table, i));
        table_destroy(&table);
        EXPECT_EQUAL(table.count, 0);
    }
}

TEST(a_table_stops_before_its_numbers_wrap)
{
    static Arena arena;
    Table table = {&arena, .count = -TABLE_CHUNK_RECORDS};

    EXPECT_LIKE(WHY_STOPPED(table_append(&table, 1)), "*more than 4,294,966,272*");
}
