#include "record/stacks/context_tree.h"
#include "record/stacks/call_index.h"
#include "support/code.h"
#include "support/host.h"

static bool is_plugins(unsigned call)
{
    return call % 3 == 0;
}

/* Some differ only in their target or their flags. */
static CallKey key_of(unsigned call)
{
    const char *object = is_plugins(call) ? "/lib/plugin.so" : "/bin/program";

    return (CallKey){code_at(text_brief("f%u in %s", call / 12, object)) + 1, call % 12 / 2,
                     call % 2};
}

TEST(each_stack_has_one_context_until_its_code_is_unloaded)
{
    g_autoptr(GHashTable) model = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    CodeObject *plugin = code_object("/lib/plugin.so");
    unsigned loads = 0;

    for (unsigned step = 1; step <= 12000; step++) {
        ContextId parent = CONTEXT_ROOT + random_bits(11) % (contexts_end() - CONTEXT_ROOT);
        unsigned call = random_bits(6);
        ContextId fresh = contexts_end();
        char *name = g_strdup_printf("%u %u %u", parent, call, is_plugins(call) ? loads : 0);
        ContextId wanted = GPOINTER_TO_UINT(g_hash_table_lookup(model, name)) ?: fresh;

        g_hash_table_insert(model, name, GUINT_TO_POINTER(wanted));
        EXPECT_EQUAL(context_child(parent, key_of(call)), wanted);
        EXPECT_EQUAL(context_by_id(wanted)->parent, parent);
        EXPECT(context_call(wanted) == call_intern(key_of(call)));
        if (step % 2000 == 0) {
            plugin->unloaded = true;
            calls_retire_unloaded();
            plugin->unloaded = false;
            loads++;
            EXPECT(contexts_are_valid());
        }
    }
}

TEST(a_full_tree_keeps_the_innermost_calls_of_new_stacks)
{
    enum { LIMIT = 1000, DEPTH = 20, CALLS = 8 };
    bool was_kept[DEPTH + 1] = {0};

    contexts_init(LIMIT);
    ContextId early = STACK("early");
    EXPECT(!contexts_overflowed());
    for (unsigned round = 0; round < 2000; round++) {
        CallKey calls[DEPTH];
        unsigned kept = 0;

        for (unsigned i = 0; i < DEPTH; i++)
            calls[i] = key_of(random_below(CALLS));
        ContextId context = context_of_calls(CONTEXT_ROOT, calls, DEPTH);
        for (; !context_is_root(context); context = context_by_id(context)->parent)
            EXPECT(call_matches(context_call(context), calls[kept++]));
        EXPECT_EQUAL(context, kept == DEPTH ? CONTEXT_ROOT : CONTEXT_CUT);
        was_kept[kept] = true;
    }
    EXPECT(was_kept[DEPTH] && was_kept[CONTEXT_CALLS_KEPT] && was_kept[1] && !was_kept[0]);
    g_assert_cmpuint(contexts_end(), <=, LIMIT * 3 / 2 + CALLS);
    EXPECT(STACK("early") == early && STACK("late", "later") == CONTEXT_OVERFLOW);
    EXPECT(contexts_overflowed() && contexts_are_valid());
    const char *log = host_take_log();
    EXPECT_LIKE(log, "Warning: the program has more than 1,000 calling contexts.*");
    EXPECT(!strstr(log + 1, "Warning"));
}

TEST(a_damaged_context_tree_is_not_valid)
{
    ContextId inner = STACK("f", "main");

    EXPECT_NOTICED(contexts_are_valid(), context_by_id(inner)->parent, CONTEXT_ROOT);
    EXPECT_NOTICED(contexts_are_valid(), context_by_id(inner)->parent, inner);
}
