#include "core/answers/loss_stacks.h"
#include "record/stacks/context_tree.h"
#include "support/code.h"

TEST(stacks_share_a_record_when_they_look_the_same)
{
    for (LeakResolution resolution = RESOLUTION_LOW; resolution <= RESOLUTION_HIGH; resolution++) {
        unsigned frames = loss_stack_compared_frames(resolution, 12);
        g_auto(HashTable) known = {0};
        g_auto(HashTable) looks = {0};

        for (unsigned round = 0; round < 500; round++) {
            ContextId site = random_stack();
            Addr allocator = code_at(one_in(2) ? "malloc" : "calloc");
            const char *look =
                text_format("%lx %s", allocator, view_text(loss_stack_view(site, frames)));

            EXPECT_EQUAL(loss_stack_number(&known, site, allocator, frames),
                         hash_number(&looks, (uintptr_t)look, NULL));
        }
        EXPECT(resolution == RESOLUTION_LOW ? known.count == 2 * 5 : known.count > 100);
    }
}

TEST(a_plugin_is_known_by_its_file_and_not_by_its_address)
{
    g_auto(HashTable) known = {0};
    Addr first = code_at("f in /lib/a.so");
    CodeObject *again = code_object("/lib/second-load.so");
    CodeObject *other = code_object("/lib/b.so");
    Addr offset = first - code_object_at(first)->bias;
    const Addr places[] = {first, again->bias + offset, other->bias + offset};

    again->path = code_object_at(first)->path;
    for (unsigned i = 0; i < COUNT_OF(places); i++) {
        ContextId site = context_child(STACK("main"), (CallKey){.return_address = places[i] + 1});

        EXPECT_EQUAL(loss_stack_number(&known, site, 0, 12), i / 2);
    }
}

TEST(a_records_stack_takes_in_one_frame_below_main)
{
    EXPECT_EQUAL(loss_stack_end(STACK("f", "main", "__libc_start_main", "_start"), 12),
                 STACK("_start"));
    EXPECT_TEXT(loss_stack_inner_allocator("valloc"), "memalign");
    EXPECT_TEXT(loss_stack_inner_allocator("malloc"), NULL);
}
