#include "record/track/refs/references.h"
#include "record/blocks/allocator.h"
#include "record/track/refs/matching.h"
#include "record/track/refs/reference_notes.h"
#include "support/code.h"
#include "support/heap.h"

enum { MOST_ACQUIRES = 5, TESTED_CHANGE = CHANGE_ADDS | CHANGE_IS_TESTED };

/* The most weight with which the releases from `release` on can be paired. */
static int best_weight(const Matching *matching, unsigned *left, const unsigned *wanted,
                       unsigned release, unsigned done)
{
    int best = -1000000;

    if (release == matching->releases)
        return 0;
    if (done == wanted[release])
        return best_weight(matching, left, wanted, release + 1, 0);
    for (unsigned acquire = 0; acquire < matching->acquires; acquire++) {
        if (left[acquire]) {
            left[acquire]--;
            int rest = best_weight(matching, left, wanted, release, done + 1);
            best = MAX(best, rest + matching_link(matching, acquire, release)->weight);
            left[acquire]++;
        }
    }
    return best;
}

static void expect_costs_of_swaps(const Matching *matching, const unsigned *wanted, int weight)
{
    unsigned used[MOST_ACQUIRES] = {0};

    for (unsigned link = 0; link < matching->acquires * matching->releases; link++)
        used[link / matching->releases] += matching->links[link].paired;
    for (unsigned freed = 0; freed < matching->acquires; freed++) {
        for (unsigned other = 0; used[freed] && other < matching->acquires; other++) {
            used[freed]--, used[other]++;
            EXPECT_EQUAL(matching_cost_of_swap(matching, freed, other),
                         weight - best_weight(matching, used, wanted, 0, 0));
            used[freed]++, used[other]--;
        }
    }
}

TEST(a_matching_is_as_heavy_as_any)
{
    for (unsigned round = 0; round < 300; round++) {
        unsigned acquires = 1 + random_below(MOST_ACQUIRES);
        Matching matching = matching_start(NULL, acquires, 1 + random_below(MIN(acquires, 3)));
        unsigned left[MOST_ACQUIRES] = {0};
        unsigned wanted[MOST_ACQUIRES] = {0};
        int weight = 0;

        for (unsigned i = 0; i < acquires; i++) {
            matching.left[i] = left[i] = 1 + random_below(2);
            if (i < matching.releases)
                matching.wanted[i] = wanted[i] = 1 + random_below(left[i]);
        }
        for (unsigned link = 0; link < acquires * matching.releases; link++)
            matching.links[link].weight = (int)random_below(40) - 20;
        matching_solve(&matching);
        for (unsigned link = 0; link < acquires * matching.releases; link++)
            weight += matching.links[link].weight * (int)matching.links[link].paired;
        EXPECT_EQUAL(weight, best_weight(&matching, left, wanted, 0, 0));
        expect_costs_of_swaps(&matching, wanted, weight);
        matching_destroy(&matching);
    }
}

static void expect_sum(RefLog log, CounterId counter, int wanted)
{
    g_autoptr(Array) totals = ref_log_sums(log, counter);
    int sum = 0;

    for (size_t i = 0; i < array_size(totals); i++)
        sum += ARRAY_AT(ContextSum, totals, i)->sum;
    EXPECT_EQUAL(sum, wanted);
    EXPECT_EQUAL(ref_log_state(log, counter).value, wanted);
}

TEST(a_log_of_any_length_adds_up_to_each_word)
{
    table_reach(&all_counters, 2, sizeof(Counter));
    for (unsigned round = 0; round < 200; round++) {
        RefLog log = LOG_EMPTY;
        int values[3] = {0};

        for (unsigned changes = random_bits(8); changes > 0; changes--) {
            CounterId counter = 1 + one_in(4);
            int amount = one_in(100) ? 1000 : one_in(2) ? 1 : -1;

            log = ref_log_add(log, counter, CONTEXT_FIRST_CALL + random_below(3), amount);
            values[counter] += amount;
        }
        RefLog rest = ref_log_without(log, 2);
        expect_sum(log, 2, values[2]);
        ref_log_free(log);
        expect_sum(rest, 1, values[1]);
        expect_sum(rest, 2, 0);
        ref_log_free(rest);
    }
}

TEST(a_loop_of_pairs_keeps_one_log)
{
    RefLog log = ref_log_add(LOG_EMPTY, 1, CONTEXT_ROOT, 1);
    RefLog after_first = LOG_EMPTY;

    for (unsigned turn = 0; turn < 1000; turn++) {
        log = ref_log_add(ref_log_add(log, 1, 10, 1), 1, 11, -1);
        after_first = after_first ?: log;
        EXPECT_EQUAL(log, after_first);
    }
}

static ContextId running;

static ContextId running_context(Addr instruction)
{
    (void)instruction;
    return running;
}

static Addr new_block(int value)
{
    Addr block = heap_malloc(16, STACK("new@a.c:1", "main@a.c:90"));

    *(int *)block = value;
    return block;
}

static void change(Addr block, int amount, unsigned traits, ContextId context)
{
    CountChange made = {context_call(context)->address, traits, *(int *)block, amount};

    running = context;
    *(int *)block += amount;
    references_note_change(block, &made);
}

static void end_block(Addr block)
{
    observers_note_free(block);
    heap_free(block, CONTEXT_UNKNOWN);
}

#define RETAIN(block, ...) change(block, 1, CHANGE_ADDS, STACK("retain@a.c:5", __VA_ARGS__))
#define RELEASE(block, ...) release(block, STACK("release@a.c:8", __VA_ARGS__))

static void release(Addr block, ContextId context)
{
    change(block, -1, TESTED_CHANGE, context);
    if (!*(int *)block)
        end_block(block);
}

typedef struct {
    GraphSink sink;
    Buffer text;
} NoteList;

static void list_note(GraphSink *sink, const Note *note)
{
    const SourceFrame *frame = view_frame(view_past(note->context, note->passed));

    print(&((NoteList *)sink)->text.out, "[%s %u %s]",
          note->kind == NOTE_OTHERS_RELEASED ? "released" : "kept", note->amount,
          note->context ? text_format("%s:%u", frame->function, frame->line) : "?");
}

static const char *notes_on(Addr start)
{
    NoteList list = {{.note = list_note}, buffer_start()};
    Block block;

    EXPECT(allocator_find(start, &block));
    reference_notes_prepare();
    reference_notes_give(&block, &list.sink);
    return text_finish(&list.text);
}

static void start(void)
{
    heap_start();
    references_start(running_context);
}

/* The nearest release is the one that ends the creator's reference, in another function. */
static Addr audit_and_consume(bool forgets)
{
    Addr block = new_block(1);

    RETAIN(block, "audit@a.c:20", "work@a.c:30", "main@a.c:91");
    if (!forgets)
        RELEASE(block, "audit@a.c:22", "work@a.c:30", "main@a.c:91");
    RELEASE(block, "work@a.c:31", "main@a.c:91");
    return block;
}

TEST(blocks_that_have_ended_outweigh_a_call_that_balances)
{
    start();
    audit_and_consume(false);
    EXPECT_TEXT(notes_on(audit_and_consume(true)), "[kept 1 audit:20][released 1 audit:22]");
    EXPECT_TEXT(notes_on(new_block(1)), "[kept 1 new:1][released 1 work:31]");
}

TEST(of_two_like_acquirers_neither_is_named)
{
    start();
    Addr block = new_block(1);
    RETAIN(block, "one@a.c:20", "main@a.c:91");
    RETAIN(block, "other@a.c:30", "main@a.c:92");
    RELEASE(block, "third@a.c:40", "main@a.c:93");
    RELEASE(block, "main@a.c:94");
    EXPECT_TEXT(notes_on(block), "[kept 1 ?]");
}

TEST(a_block_with_many_balanced_calls_keeps_only_the_other)
{
    start();
    Addr block = new_block(1);
    for (unsigned n = 0; n < 500; n++) {
        const char *user = text_format("f%u", n);

        RETAIN(block, text_format("%s@b.c:1", user), text_format("main@b.c:%u", n + 1));
        if (n != 77)
            RELEASE(block, text_format("%s@b.c:2", user), text_format("main@b.c:%u", n + 1));
    }
    EXPECT_TEXT(notes_on(block), "[kept 1 f77:1]");
}

TEST(a_word_that_has_changed_unseen_gets_no_note)
{
    start();
    audit_and_consume(false);
    Addr block = audit_and_consume(true);
    *(int *)block = 5;
    EXPECT_TEXT(notes_on(block), "");
    RELEASE(block, "main@a.c:95");
    EXPECT_TEXT(notes_on(block), "");
}

/* Each site has a word that starts at `first`, goes up twice and down once. */
static const char *notes_on_word(int first, unsigned traits, unsigned freed_at_two)
{
    static unsigned sites;
    ContextId site = numbered_stack(sites++);
    ContextId acquire = STACK(text_format("push@c.c:%u", sites), "main@c.c:100");

    for (unsigned n = 0;; n++) {
        Addr block = heap_malloc(16, site);

        *(int *)block = first;
        change(block, 1, CHANGE_ADDS, acquire);
        change(block, 1, CHANGE_ADDS, acquire);
        change(block, -1, traits, STACK("main@c.c:101"));
        if (n == freed_at_two)
            return notes_on(block);
        end_block(block);
    }
}

TEST(sizes_and_lengths_are_no_counts)
{
    start();
    EXPECT(*notes_on_word(1, TESTED_CHANGE, 0));
    EXPECT(*notes_on_word(0, TESTED_CHANGE, 0));
    EXPECT_TEXT(notes_on_word(1, TESTED_CHANGE, 1), "");
    EXPECT_TEXT(notes_on_word(10, TESTED_CHANGE, 0), "");
    EXPECT_TEXT(notes_on_word(1, CHANGE_ADDS, 0), "");
    EXPECT_TEXT(notes_on_word(0, CHANGE_ADDS, 0), "");
    EXPECT_TEXT(notes_on_word(1, TESTED_CHANGE | CHANGE_INDEXES, 0), "");
    EXPECT_TEXT(notes_on_word(1, TESTED_CHANGE | CHANGE_IS_ONE_OF_MANY, 0), "");
}
