/* Rules, and the views of stacks that they give. */
#include "core/blame/labels.h"
#include "core/blame/libraries.h"
#include "core/blame/rule_options.h"
#include "record/stacks/context_tree.h"
#include "support/code.h"
#include "support/host.h"

#define FOR_FILES(...) view_text(view_for_files(STACK(__VA_ARGS__)))
#define FOR_LISTS(...) view_text(view_for_lists(STACK(__VA_ARGS__)))

/* A stack is a word, with a letter for each call: m is malloc, w a wrapper, l of the standard
 * library, u the user's, and M is main. */
static const char *model_view(const char *word, unsigned skip, unsigned depth, Blame blame)
{
    const char *last = strrchr(word, 'M') ?: word + strlen(word) - 1;
    const char *top = MIN(word + strspn(word, "m") + skip, last);

    top = MIN(top + strspn(top, "mw"), last);
    const char *user = MIN(top + strspn(top, "mwl"), last);
    if (blame == BLAME_USER && *user != 'l')
        top = user;
    return text_intern_part(top, MIN(last + 1 - top, depth));
}

TEST(views_agree_with_cutting_a_word)
{
    const char *const places[] = {['m'] = "malloc",
                                  ['w'] = "wrap",
                                  ['l'] = "l in /lib/libc.so.6",
                                  ['u'] = "use",
                                  ['M'] = "main"};

    rules_add(RULE_ALLOC_FN, "wr?p");
    for (unsigned round = 0; round < 5000; round++) {
        const char *word = text_format("m%s", random_text("mwwlluuM", 7));
        ContextId context = CONTEXT_ROOT;
        Buffer seen = buffer_start();

        view_options =
            (ViewOptions){random_below(2), false, random_below(3), .depth = 1 + random_below(8)};
        for (size_t i = strlen(word); i-- > 0;)
            context = STACK_UNDER(context, places[(int)word[i]]);
        for (View view = view_for_files(context); view_frame(view); view = view_outer(view)) {
            const char *function = view_frame(view)->function;

            buffer_add(&seen, (char)(strcmp(function, "main") == 0 ? 'M' : *function));
        }
        EXPECT_TEXT(text_finish(&seen),
                    model_view(word, view_options.skip, view_options.depth, view_options.blame));
    }
}

TEST(inlined_frames_and_tail_calls_cost_no_depth)
{
    CallKey key = {code_at("outer") + 1, code_at("left@a.c:2"), CALL_LEFT};
    ContextId context = STACK_UNDER(context_child(STACK("main"), key), "in|lined");

    EXPECT_TEXT(view_text(view_whole(context, 1)), "in < lined");
    EXPECT_TEXT(view_text(view_whole(context, 2)), "in < lined < left < outer");
    EXPECT_TEXT(label_frame(view_frame(view_whole(context_by_id(context)->parent, 0))),
                "left [tail call] (a.c:2)");
}

TEST(a_signal_handlers_caller_is_never_blamed)
{
    ContextId signal = context_child(CONTEXT_ROOT, (CallKey){code_at("main") + 1, 0, CALL_SIGNAL});

    rules_add(RULE_ALLOC_FN, "handler");
    EXPECT_TEXT(view_text(view_for_files(STACK_UNDER(signal, "malloc", "handler"))),
                "handler < (signal handler called) < main");
}

TEST(a_stack_without_frames_or_callers_says_so)
{
    ContextId cut = STACK_UNDER(CONTEXT_CUT, "f", "g");

    EXPECT_LIKE(view_text(view_for_lists(context_child(CONTEXT_ROOT, (CallKey){0}))),
                "*no caller)");
    EXPECT_TEXT(view_text(view_for_lists(CONTEXT_START_UP)), "(mapped at start-up)");
    EXPECT_LIKE(view_text(view_for_files(cut)), "f < g < (stack cut short*");
    EXPECT(view_is_cut_short(cut) && !view_is_cut_short(STACK_UNDER(CONTEXT_CUT, "f", "main")));
    view_options.depth = 2;
    EXPECT(!view_is_cut_short(cut));
}

TEST(what_runs_before_main_is_one_frame_unless_it_is_asked_for)
{
    EXPECT_TEXT(FOR_FILES("init", "__libc_start_main", "_start"), "init < (below main)");
    EXPECT_TEXT(FOR_LISTS("setup in /lib/libc.so.6", "_start"), "setup < (below main)");
    labels_name_start_up = true;
    EXPECT_TEXT(FOR_FILES("main", "__libc_start_call_main"), "main < __libc_start_call_main");
}

TEST(a_split_function_is_one_frame_but_recursion_is_not)
{
    EXPECT_TEXT(FOR_FILES("f.part.0", "f", "main"), "f.part.0 < main");
    EXPECT_TEXT(FOR_FILES("f.part.0", "f.part.0", "g"), "f.part.0 < f.part.0 < g");

    code_add_entry("other@a.c:1");
    code_add_entry("g@a.c:11");
    EXPECT_TEXT(label_frame(view_frame(view_whole(STACK("g@a.c:20|g@a.c:10"), 0))), "g (a.c:20)");
    EXPECT_TEXT(FOR_FILES("g@a.c:20|g@a.c:10", "main"), "g < main");
    EXPECT_TEXT(FOR_FILES("g@a.c:20|g@a.c:15", "main"), "g < g < main");
}

static SourceFrame *top_of(const char *place)
{
    return view_frame(view_whole(STACK(place), 0));
}

TEST(a_function_can_be_named_in_several_ways)
{
    const SourceFrame *frame = top_of("int* a::b<c>::f<int>(char) [clone .cold]");
    const char *const good[] = {"f", "a::b::f", "a::b<c>::f<int>", "int* a::b<c>::f<int>(char)",
                                "a::*"};
    const char *const bad[] = {"b::f", "a", "x::f", "f(char)"};

    for (unsigned i = 0; i < COUNT_OF(good); i++)
        EXPECT(frame_matches(frame, good[i]));
    for (unsigned i = 0; i < COUNT_OF(bad); i++)
        EXPECT(!frame_matches(frame, bad[i]));
    EXPECT(frame_matches(top_of("f|g"), "a::f(int)") && !frame_matches(top_of("f|g"), "a::*"));
    EXPECT(!frame_matches(top_of("?"), "*"));
}

TEST(the_standard_library_is_known_by_object_then_file_then_name)
{
    const char *const its[] = {"? in /lib/libstdc++.so.6", "f@/usr/include/c++/12/vector:1",
                               "void std::vector<int>::f(int)", "<u8 as alloc::A>::f",
                               "_RNvCs123_5alloc3box"};
    const char *const others[] = {"?", "std::hash<Mine>::f@mine.cpp:1", "std::string mine()",
                                  "_RNvCs123_4mine3box"};

    for (unsigned i = 0; i < COUNT_OF(its); i++)
        EXPECT(frame_is_standard_library(top_of(its[i])));
    for (unsigned i = 0; i < COUNT_OF(others); i++)
        EXPECT(!frame_is_standard_library(top_of(others[i])));
}

TEST(a_rules_file_has_rules_of_every_kind)
{
    host.option_file = g_string_new("wrap\n--alloc-obj = 'libpool*'\nIGNORE-FN quiet\n"
                                    "operator->\nnever\\called\n");
    code_object("/lib/a.so")->soname = "libpool.so.1";
    view_report_unmatched_rules();
    parse_rules_file("--rules", "rules");

    EXPECT_TEXT(FOR_FILES("malloc", "wrap", "? in /lib/a.so", "operator->()", "f"), "f");
    EXPECT(view_is_ignored(STACK("malloc", "wrap", "inlined|quiet", "main")));
    EXPECT(!view_is_ignored(STACK("malloc", "f", "quiet")));
    EXPECT(!view_is_ignored(STACK("strdup in /lib/libc.so.6", "quiet")));
    view_options.blame = parse_blame("--blame", "user");
    EXPECT(view_is_ignored(STACK("strdup in /lib/libc.so.6", "quiet")));
    view_report_unmatched_rules();
    EXPECT_TEXT(host_take_log(),
                "Warning: --alloc-fn=never\\called matched no frame of any allocation.\n");
}

TEST(a_bad_rule_is_refused)
{
    host.option_file = g_string_new("aloc-fn=f");
    EXPECT_LIKE(WHY_STOPPED(parse_rules_file("--rules", "r")), "*line 1: a rule is a pattern*");
    g_string_assign(host.option_file, "\nalloc-fn=''");
    EXPECT_LIKE(WHY_STOPPED(parse_rules_file("--rules", "r")), "*line 2: the pattern is missing.");
    EXPECT_LIKE(WHY_STOPPED(parse_rule("--alloc-fn", RULE_ALLOC_FN, "")), "*Give a name*");
    EXPECT(!rules_exist(RULE_ALLOC_FN));
}

TEST(a_targets_own_count_of_skipped_frames_wins)
{
    EXPECT_EQUAL(parse_skip_frames("--skip", "1, arm : 2", "arm"), 2);
    EXPECT_EQUAL(parse_skip_frames("--skip", "arm:2,1", "arm"), 2);
    EXPECT_EQUAL(parse_skip_frames("--skip", "arm:2,1", "arm64"), 1);
    EXPECT_EQUAL(parse_skip_frames("--skip", "arm:2", "x86"), 0);
    EXPECT_LIKE(WHY_STOPPED(parse_skip_frames("--skip", "201", "x86")), "*from 0 to 200*");
    EXPECT_LIKE(WHY_STOPPED(parse_skip_frames("--skip", "mips:1", "x86")), "*'mips' is not valid*");
}
