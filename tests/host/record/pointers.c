/* The parts of --track=pointers that need no processor. */
#include "record/track/pointers/free_wrappers.h"
#include "record/track/pointers/last_events.h"
#include "record/track/pointers/moves.h"
#include "record/track/pointers/store_shadow.h"
#include "support/code.h"
#include "support/heap.h"
#include "support/host.h"

enum { WORD = sizeof(Addr) };

/* Its leaves are known only by their distances, which the sanitizer cannot follow. */
static void start_shadow(void)
{
    __lsan_disable();
    EXPECT(store_shadow_init());
}

TEST(the_shadow_agrees_with_an_array_across_its_leaves)
{
    enum { WORDS = 64 };
    const Addr first = (5 << STORE_LEAF_BITS) - WORDS / 2 * WORD;
    TraceId model[WORDS] = {0};

    start_shadow();
    for (unsigned step = 0; step < 3000; step++) {
        unsigned at = random_below(WORDS);
        unsigned count = random_below(WORDS - at + 1);
        unsigned to = random_below(WORDS - count + 1);
        unsigned next = at;

        if (!one_in(6)) {
            store_shadow_set(first + at * WORD, model[at] = random_below(3));
        } else if (to + count <= at || at + count <= to) {
            store_shadow_clear(first + to * WORD, count * WORD);
            store_shadow_move(first + at * WORD, first + to * WORD, count * WORD);
            memcpy(model + to, model + at, count * sizeof *model);
            memset(model + at, 0, count * sizeof *model);
        }
        while (next < at + count && !model[next])
            next++;
        EXPECT_EQUAL(store_shadow_next(first + at * WORD, first + (at + count) * WORD),
                     next < at + count ? first + next * WORD : 0);
        for (unsigned i = 0; i < WORDS; i++)
            EXPECT_EQUAL(*store_entry(first + i * WORD), model[i]);
    }
}

TEST(a_trace_gives_back_its_stack_every_time)
{
    enum { COUNT = 2000 };
    ContextId stacks[COUNT];

    for (unsigned i = 0; i < COUNT; i++) {
        unsigned calls[TRACE_MOST_CALLS];
        unsigned count = 0;
        ContextId outer = stacks[i] = random_stack();

        for (; !context_is_root(outer); outer = context_by_id(outer)->parent)
            calls[count++] = context_call(outer)->id;
        EXPECT(!trace_find(trace_hash(0, i)) && trace_add(trace_hash(0, i), outer, calls, count));
    }
    for (unsigned i = 0; i < 2 * COUNT; i++) {
        ContextId found = trace_context(trace_find(trace_hash(0, i % COUNT)));

        EXPECT_TEXT(view_text(view_whole(found, 0)), view_text(view_whole(stacks[i % COUNT], 0)));
    }
}

static Block born(size_t size, ContextId context)
{
    Block block;

    EXPECT(allocator_find(heap_malloc(size, context), &block));
    pointees_note_birth(&block);
    block_give_tag(&block);
    moves_note_birth(&block);
    return block;
}

static void store(const Block *block, Addr word, Addr call, TraceId trace)
{
    store_shadow_set(word, moves_note_store(&(PointerWord){block, word, block->start, call}, NULL,
                                            tagged_for(block, trace)));
    *(Addr *)word = block->start;
}

/* Gives the trace that the second word is left with. */
static TraceId pass_between(const Block *old, const Block *new, Addr removing_call)
{
    Block item = born(100, STACK("item"));

    store(&item, old->start, 1, 10);
    store(&item, new->start + WORD, 2, 20);
    moves_note_removal(&(PointerWord){&item, old->start, item.start, removing_call},
                       *store_entry(old->start));
    return untagged_for(&item, *store_entry(new->start + WORD));
}

TEST(growth_and_shifts_are_moves_and_a_change_of_container_is_not)
{
    heap_start();
    start_shadow();
    last_events_init();
    moves_init();
    Block old = born(4 * WORD, STACK("grow@vector.h:5", "one"));
    Block new = born(8 * WORD, STACK("grow@vector.h:5", "two"));

    EXPECT_EQUAL(pass_between(&old, &new, 3), 20); /* The call that made it has ended. */
    *block_event(&new) = EVENT_IS_PENDING;
    EXPECT_EQUAL(pass_between(&old, &new, 3), 10);
    EXPECT_EQUAL(pass_between(&old, &old, 2), 10);
    EXPECT_EQUAL(pass_between(&old, &old, 3), 20);

    Block entry = born(8 * WORD, STACK("cache@a.c:9"));
    *block_event(&entry) = EVENT_IS_PENDING;
    EXPECT_EQUAL(pass_between(&old, &entry, 2), 20);
}

TEST(a_wrapper_of_free_frees_many_sizes_from_many_lines)
{
    heap_start();
    ContextId wrapped = STACK("xfree@a.c:1", "destroy@a.c:2", "main@a.c:3");
    ContextId plain = STACK("free_array@a.c:4", "main@a.c:3");

    for (unsigned i = 1; i < 6; i++) {
        Block any = {.size = i, .owner.site = site_for(numbered_stack(i), 0)};
        Block array = {.size = i,
                       .owner.site = site_for(STACK_UNDER(numbered_stack(i), "grow@a.c:5"), 0)};

        free_wrappers_note(free_wrappers_key(context_call(wrapped)->key), &any);
        free_wrappers_note(free_wrappers_key(context_call(plain)->key), &array);
        EXPECT_TEXT(view_text(view_whole(free_wrappers_skip(wrapped), 0)),
                    i < 3 ? "xfree < destroy < main" : "destroy < main");
        EXPECT_EQUAL(free_wrappers_skip(plain), plain);
    }
}
