/* Which calls show a function to be a wrapper, and what the views then pass over. */
#include "core/blame/wrappers.h"
#include "core/answers/listing.h"
#include "core/blame/call_constants.h"
#include "core/blame/wrapper_evidence.h"
#include "core/blame/wrapper_sizes.h"
#include "support/code.h"

#include <elf.h>

typedef Sighting (*Model)(size_t asked);

static bool is_proven(Model model)
{
    Evidence evidence = {0};

    for (unsigned call = 0; call < 12; call++) {
        Sighting sighting = model(1 + random_below(2000));

        sighting.arguments[SIGHTING_ARGUMENTS - 1] = 0x10000 + random_bits(30);
        evidence_add(&evidence, &sighting);
    }
    return evidence_proven(&evidence) != 0;
}

static Sighting int_with_stray_bits(size_t asked)
{
    return (Sighting){{7, 0xdead00000000 | asked}, .size = asked};
}

static Sighting aligned_by_hand(size_t asked)
{
    return (Sighting){{asked}, asked + 72, .offset = 8 + 8 * random_below(8)};
}

static Sighting rounded_behind_a_header(size_t asked)
{
    return (Sighting){{asked}, ROUND_UP(asked, 8) + 8, .offset = 8};
}

static Sighting one_size_left_in_a_register(size_t id)
{
    return (Sighting){{id, 64}, .size = 64};
}

static Sighting zeroed_by_a_flag(size_t number)
{
    return (Sighting){{number % 2, 64}, 48 + number % 2 * 64, .zeros = 48 + number % 2 * 64};
}

static Sighting list_node_by_id(size_t number)
{
    return (Sighting){{1 + number % 16}, 64, .offset = 16};
}

static Sighting text_with_its_length_at_hand(size_t length)
{
    return (Sighting){{0x5000, length}, .size = length + 1};
}

TEST(only_a_size_that_follows_an_argument_proves_a_wrapper)
{
    for (unsigned round = 0; round < 500; round++) {
        EXPECT(is_proven(int_with_stray_bits));
        EXPECT(is_proven(aligned_by_hand));
        EXPECT(is_proven(rounded_behind_a_header));
        EXPECT(!is_proven(one_size_left_in_a_register));
        EXPECT(!is_proven(zeroed_by_a_flag));
        EXPECT(!is_proven(list_node_by_id));
        EXPECT(!is_proven(text_with_its_length_at_hand));
    }
}

static CodePlace place_of(const char *place)
{
    return (CodePlace){code_object_at(code_at(place)), code_at(place)};
}

TEST(lists_pass_over_a_found_wrapper_until_it_is_withdrawn)
{
    ContextId called = STACK("get@a.c:3", "use@b.c:9", "main");
    ContextId inlined = STACK("get@a.c:3|other@a.c:20", "main");
    ContextId other_line = STACK("get@a.c:5", "main");
    g_autoptr(Array) usage = USAGE({called, 8, 1});

    view_options.depth = 30;
    EXPECT_TEXT(view_text(view_for_lists(called)), "get < use < main");
    wrappers_add(place_of("get@a.c:3"));
    EXPECT_TEXT(view_text(view_for_lists(called)), "use < main");
    EXPECT_TEXT(view_text(view_for_lists(inlined)), "other < main");
    EXPECT_TEXT(view_text(view_for_lists(other_line)), "get < main");
    EXPECT_TEXT(view_text(view_for_files(called)), "get < use < main");
    EXPECT_LIKE(PRINTED(list_passed_wrappers, usage), "Wrappers passed over: get (*");
    wrappers_withdraw(place_of("get@a.c:3"));
    EXPECT_TEXT(view_text(view_for_lists(inlined)), "get < other < main");
    EXPECT_TEXT(PRINTED(list_passed_wrappers, usage), "");
}

TEST(sizes_alone_show_a_wrapper_that_many_lines_use)
{
    g_autoptr(Array) total = NEW_ARRAY(Share);

    for (Long line = 1; line <= 6; line++) {
        ContextId caller = numbered_stack(line);

        usage_add(total, STACK_UNDER(caller, "get", "get_zeroed"), 10 * 8 * line, 10);
        usage_add(total, STACK_UNDER(caller, "new_by_class", "new_object"), 10 * 8 * line, 10);
        usage_add(total, STACK_UNDER(caller, "new_by_class", "copy_object"), 10 * 8 * line, 10);
        usage_add(total, STACK_UNDER(caller, "copy_text"), 10 * 8 * line + 7, 10);
        usage_add(total, STACK_UNDER(caller, "grow"), 64 * line, 1);
        usage_add(total, STACK_UNDER(caller, "new_of_two_kinds"), 10 * (32 + line % 2 * 8), 10);
    }
    wrappers_find_by_size(total, NULL);

    g_autoptr(Array) found = wrappers_places();
    EXPECT_EQUAL(array_size(found), 2);
    EXPECT(wrappers_have_place(place_of("get")) && wrappers_have_place(place_of("get_zeroed")));
}

static const char *symbol_of(const Call *call)
{
    static const char *const names[] = {"xrealloc", "node_alloc", "pool_alloc", "copy_text"};

    for (unsigned i = 0; i < COUNT_OF(names); i++) {
        if (place_of(names[i]).address == call->address)
            return names[i];
    }
    return NULL;
}

TEST(a_name_shows_a_wrapper_only_if_its_sizes_vary)
{
    g_autoptr(Array) total = NEW_ARRAY(Share);

    usage_add(total, STACK_UNDER(numbered_stack(1), "xrealloc"), 1001, 10);
    for (Long line = 1; line <= 2; line++) {
        usage_add(total, STACK_UNDER(numbered_stack(line), "node_alloc"), 10 * 32, 10);
        usage_add(total, STACK_UNDER(numbered_stack(line), "pool_alloc"), 10 * 32 * line, 10);
        usage_add(total, STACK_UNDER(numbered_stack(line), "copy_text"), 10 * 32 * line, 10);
    }
    wrappers_find_by_size(total, symbol_of);

    g_autoptr(Array) found = wrappers_places();
    EXPECT_EQUAL(array_size(found), 2);
    EXPECT(wrappers_have_place(place_of("xrealloc")) &&
           wrappers_have_place(place_of("pool_alloc")));
}

static uint32_t constant_before_call(unsigned machine, ULong instruction, unsigned size)
{
    enum { CALL_BYTES = 4 };
    uint8_t code[CALL_CODE_BYTES] = {0};

    memcpy(code + sizeof code - CALL_BYTES - size, &instruction, size);
    return call_constants_in(code, machine).all[0];
}

/* Each is put together as its architecture's manual says, with the second argument's register. */
TEST(a_constant_is_found_before_a_call_on_each_machine)
{
    for (ULong n = 1; n < 0x20; n++) {
        EXPECT_EQUAL(constant_before_call(EM_X86_64, 0xbe | n << 16, 5), n << 8);
        EXPECT_EQUAL(constant_before_call(EM_386, 0x6a | n << 8, 2), n);
        EXPECT_EQUAL(constant_before_call(EM_AARCH64, 0xd2800001 | n << 13, 4), n << 8);
        EXPECT_EQUAL(constant_before_call(EM_AARCH64, 0xd2800013 | n << 5, 4), 0); /* x19 */
        EXPECT_EQUAL(constant_before_call(EM_ARM, 0xe3a01e00 | n, 4), n << 4);
        EXPECT_EQUAL(constant_before_call(EM_ARM, 0x2100 | n, 2), n);
        EXPECT_EQUAL(constant_before_call(EM_ARM, 0x3100f240 | n << 16, 4), 0x300 + n);
    }
}
