/* The end of a run and the live questions, for a recorder that is not the tool. */
#include "record/run/ending.h"
#include "record/heap/recording.h"

#include "core/answers/suppression_files.h"
#include "core/blame/rule_options.h"
#include "core/options/options.h"
#include "record/questions/live.h"
#include "record/run/leak_checks.h"
#include "record/saving/recorder.h"
#include "record/saving/saving.h"
#include "support/code.h"
#include "support/heap.h"
#include "support/host.h"

enum { LOST_BYTES = 3000000, HELD_BYTES = 40 };

static bool is_dead;
static Addr held;

__attribute__((weak)) const char *process_variable(const char *name)
{
    return g_getenv(name);
}

__attribute__((weak)) bool process_has_plain_name(void)
{
    return true;
}

static void scan(Arena *arena, ScanOptions scan_options, GraphSink *sink)
{
    if (is_dead)
        platform_abandon_walk("it has died");
    own_process_scan(arena, scan_options, sink);
}

static const char *attempt(void (*work)(void *data), void *data)
{
    return WHY_STOPPED(work(data));
}

static const char *no_symbol(const Call *call)
{
    (void)call;
    return NULL;
}

static const char *always_malloc(ContextId site)
{
    (void)site;
    return text_intern("malloc");
}

/* A full leak check and both files are asked for. One block is lost, and one held. */
static void run_program(void)
{
    static const Recorder recorder = {.scan = scan,
                                      .end_walk = own_process_end_scan,
                                      .attempt = attempt,
                                      .process = &own_process,
                                      .report_loss = leak_checks_report,
                                      .code.symbol_of = no_symbol,
                                      .allocator_of = always_malloc};
    g_autofree char *folder = g_get_current_dir();
    Addr root = process_map(sizeof(Addr), PAGE_DATA);

    options = (Options){.heap = true,
                        .massif_file = text_format("%s/out.ms", folder),
                        .profile_file = text_format("%s/out.lw", folder),
                        .leak_check = LEAK_CHECK_FULL,
                        .shown_leak_kinds = 1 << LEAK_DEFINITE,
                        .error_leak_kinds = 1 << LEAK_DEFINITE,
                        .leak_resolution = RESOLUTION_HIGH,
                        .leak_frames = 12,
                        .pointer_mask = ~(Addr)0};
    heap_start();
    saving_init();
    ending_init(&recorder);
    heap_malloc(LOST_BYTES, STACK("lose@a.c:1", "main@a.c:8"));
    *(Addr *)root = held = heap_malloc(HELD_BYTES, STACK("hold@a.c:2", "main@a.c:9"));
    process_add_root(root, root + sizeof(Addr), ROOT_GLOBAL);
}

/* Gives the log. */
static const char *end_with(EndingOutcome outcome)
{
    ending_begin();
    ending_stop_recording();
    EXPECT_EQUAL(ending_finish(), outcome);
    return host_take_log();
}

static bool file_has(const char *path, const char *text)
{
    g_autofree char *bytes = NULL;
    size_t length;

    EXPECT(g_file_get_contents(path, &bytes, &length, NULL));
    for (size_t at = 0; at < length; at++) {
        if (text_starts_with(bytes + at, text))
            return true;
    }
    return false;
}

TEST(a_lost_block_is_a_finding_and_an_error)
{
    run_program();
    EXPECT_LIKE(end_with(ENDING_LEAKS),
                "*Finding 1: 3 MB in 1 block lost, from lose (a.c:1)*"
                "3,000,000 bytes in 1 blocks are definitely lost*lose (a.c:1)*"
                "still reachable: 40 bytes in 1 blocks*");
}

TEST(a_suppressed_leak_is_no_finding_and_no_error)
{
    host.option_file = g_string_new("{\nname\nMemcheck:Leak\nfun:malloc\nfun:lose\n}\n");
    suppression_file_read("--suppressions=file", "file");
    run_program();
    EXPECT_LIKE(end_with(ENDING_CLEAN), "*No finding*suppressed: 3,000,000 bytes in 1 blocks*");
}

TEST(ignoring_afterwards_leaves_a_line_out_of_amounts_and_leaks)
{
    parse_rule("--ignore-fn=lose", RULE_IGNORE_FN, "lose");
    run_program();
    recording.run.is_native = true;
    EXPECT_LIKE(end_with(ENDING_CLEAN), "*nothing is lost*At the end:  40 B in 1 block*");
}

static void expect_all_but_the_walk(void)
{
    const char *log = end_with(ENDING_NOT_CHECKED);

    EXPECT_LIKE(log, "*The heap was not walked for leaks, because it has died.*"
                     "At the end:  3,000,040 B in 2 blocks*");
    EXPECT(!strstr(log, "nothing is lost") && !strstr(log, "LEAK SUMMARY"));
    EXPECT(file_has("out.ms", "mem_heap_B=3000040"));
    EXPECT(file_has("out.lw", "\nno-walk ") && file_has("out.lw", "died"));
}

TEST(a_scanner_finds_that_the_process_has_died)
{
    run_program();
    is_dead = true;
    expect_all_but_the_walk();
}

TEST(a_process_dies_after_its_call_of_exit)
{
    run_program();
    ending_note_exit_call();
    walks_give_up("it has died");
    expect_all_but_the_walk();
    EXPECT(file_has("out.lw", "\ngraph "));
}

static void answer_ping(Inquiry *inquiry)
{
    print(inquiry->out, "pong %s\n", inquiry->rest);
}

static const char *ask(const char *line, bool succeeds)
{
    static const Command own[] = {{"ping", answer_ping, "WORD", "say it back", NULL},
                                  {"idle", .why_withheld = "nothing is tracked"},
                                  {0}};
    Buffer answer = buffer_start();

    EXPECT_EQUAL(live_answer(line, &answer.out, own), succeeds);
    return text_finish(&answer);
}

TEST(a_recorder_adds_and_withholds_commands)
{
    run_program();
    EXPECT_TEXT(ask("  ping me \r\n", true), "pong me\n");
    EXPECT_LIKE(ask("id", false), "leakwalk: error: 'idle' is not available: nothing is tracked\n");
    EXPECT_LIKE(ask("stacks", false), "*'stacks' is not available: it needs a run under Valgrind*");

    const char *help = ask("", true);
    EXPECT(strstr(help, "\n  ping WORD") && strstr(help, "\n  growth"));
    EXPECT(!strstr(help, "\n  idle") && !strstr(help, "\n  stacks"));
}

TEST(answers_go_to_whoever_asked)
{
    run_program();
    memcpy((void *)held, "text", sizeof "text");
    EXPECT_LIKE(ask(text_format("block %lu", held + 3), true), "*3 B into a block of 40 B*hold*");
    EXPECT_LIKE(ask("sample hold", true), "40 B at *74 65 78 74 00 *text.*");
    EXPECT_LIKE(ask("leak_check", true), "3,000,000 (+3,000,000) bytes*lose*LEAK SUMMARY*");
    EXPECT_TEXT(host_take_log(), "");

    walks_give_up("it has died");
    EXPECT_LIKE(ask("why", false), "*because it has died*");
    EXPECT_LIKE(ask("summary", true), "*The heap was not walked*");
    EXPECT_LIKE(ask("top", true), "Live: 3,000,040 B.*");
}

TEST(a_question_can_write_files)
{
    run_program();
    ask("snapshot a%p", true);
    ask("profile b%n", true);
    EXPECT(file_has("a%p", "mem_heap_B=3000040") && file_has("b1", "\ngraph "));
    EXPECT_LIKE(ask("profile missing/c", false), "*cannot write *missing/c*");
}
