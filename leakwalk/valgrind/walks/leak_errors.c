#include "valgrind/walks/leak_errors.h"

#include "core/answers/suppression_files.h"
#include "core/base/text.h"
#include "core/model/leak_kinds.h"
#include "record/run/leak_checks.h"
#include "valgrind/walks/leak_xml.h"
#include "valgrind/walks/memcheck_stacks.h"

enum { ERROR_LEAK, ERROR_MISSED_CHECK };
enum { SUPPRESSES_LEAKS, SUPPRESSES_OTHER };

void leak_errors_pose_as_memcheck(Bool posing)
{
    VG_(details_name)(posing ? "Memcheck" : "Leakwalk");
}

static Bool raise_error(LossReport report, ExeContext *stack, Bool prints, Bool is_error)
{
    ThreadId thread = program_has_ended() ? 1 : VG_(get_running_tid)() ?: 1;

    leak_errors_pose_as_memcheck(True); /* So that a generated suppression can be loaded again. */
    Bool is_suppressed =
        VG_(unique_error)(thread, ERROR_LEAK, 0, NULL, &report, stack, prints, False, is_error);
    leak_errors_pose_as_memcheck(False);
    return is_suppressed;
}

/* Valgrind counts each match for its list of used suppressions, just after it has called note_use.
 * So a probe leaves from there. That loses a little of Valgrind's memory, and since no suppression
 * is ever taken away, each match is remembered. */
static struct {
    VG_MINIMAL_JMP_BUF(way_out);
    Bool is_running;
    HashTable matches;
} probe;

static Bool probe_matches(const LossReport *report, const MemcheckStack *stack, UInt spelling)
{
    UWord key = ((UWord)stack->site * LEAK_KINDS + report->record->kind) << MOST_ALLOCATOR_FRAMES |
                spelling;

    if (hash_find(&probe.matches, key))
        return True;
    probe.is_running = True;
    if (VG_MINIMAL_SETJMP(probe.way_out)) {
        leak_errors_pose_as_memcheck(False);
        HASH_NODE(HashNode, probe.matches, key);
    } else {
        raise_error(*report, memcheck_stack_spelled(stack, spelling), False, False);
    }
    probe.is_running = False;
    return hash_find(&probe.matches, key) != NULL;
}

/* A suppression for any spelling of the allocator's frames applies. */
bool leak_errors_report(const LossReport *report, bool prints, bool is_error)
{
    if (leak_checks_suppress(report->record))
        return true;

    MemcheckStack stack = memcheck_stack_of(report->record->context);
    UInt spelling = SPELLED_AS_CALLED;

    for (UInt other = SPELLED_AS_CALLED + 1;
         spelling == SPELLED_AS_CALLED && other < 1U << stack.allocator_count; other++) {
        if (probe_matches(report, &stack, other))
            spelling = other;
    }
    if (!report->number)
        return probe_matches(report, &stack, spelling);
    return raise_error(*report, memcheck_stack_spelled(&stack, spelling), prints, is_error);
}

void leak_errors_count_missed_check(void)
{
    VG_(unique_error)(1, ERROR_MISSED_CHECK, 0, NULL, NULL, VG_(null_ExeContext)(), False, False,
                      True);
}

static void print_error(const Error *error)
{
    const LossReport *report = VG_(get_error_extra)(error);

    if (VG_(clo_xml))
        leak_xml_print_record(report);
    else
        loss_print_record(platform_log(), report, VG_(clo_backtrace_size));
}

static LeakKind kind_of(const Error *error)
{
    return ((const LossReport *)VG_(get_error_extra)(error))->record->kind;
}

/* A file is refused whole if one kind in it is not known, and all but Leak mean nothing here. */
static Bool recognise_suppression(const HChar *name, Supp *suppression)
{
    Bool is_leak = VG_(strcmp)(name, "Leak") == 0;

    VG_(set_supp_kind)(suppression, is_leak ? SUPPRESSES_LEAKS : SUPPRESSES_OTHER);
    return suppression_kind_is_known(name);
}

/* If the line that is read here turns out to be a frame, Valgrind uses it again. */
static Bool read_suppression(Int file, HChar **line, SizeT *capacity, Int *number,
                             Supp *suppression)
{
    static const HChar key[] = "match-leak-kinds:";
    UInt kinds = ~0U;

    if (!VG_(get_line)(file, line, capacity, number) && text_starts_with(*line, key) &&
        !text_to_set(text_trim(*line + sizeof key - 1), leak_kind_list(), &kinds))
        return False;
    VG_(set_supp_extra)(suppression, (void *)(UWord)kinds);
    return True;
}

static Bool matches_suppression(const Error *error, const Supp *suppression)
{
    return VG_(get_error_kind)(error) == ERROR_LEAK &&
           VG_(get_supp_kind)(suppression) == SUPPRESSES_LEAKS &&
           ((UWord)VG_(get_supp_extra)(suppression) >> kind_of(error) & 1);
}

static const HChar *error_name(const Error *error)
{
    (void)error;
    return "Leak";
}

static SizeT describe_suppression(const Error *error, HChar *buffer, Int size)
{
    return VG_(snprintf)(buffer, size, "match-leak-kinds: %s", leak_kinds[kind_of(error)].name);
}

static void note_use(const Error *error, const Supp *suppression)
{
    (void)error, (void)suppression;
    if (probe.is_running)
        VG_MINIMAL_LONGJMP(probe.way_out);
}

/* Valgrind requires these too, though they are never needed for a unique error. */

static Bool never_equal(VgRes resolution, const Error *first, const Error *second)
{
    (void)resolution, (void)first, (void)second;
    return False;
}

static void before_printing(const Error *error)
{
    (void)error;
}

static UInt nothing_to_copy(const Error *error)
{
    (void)error;
    return 0;
}

static SizeT describe_use(const Supp *suppression, HChar *buffer, Int size)
{
    (void)suppression, (void)size;
    *buffer = '\0';
    return 0;
}

void leak_errors_register(void)
{
    VG_(needs_tool_errors)(never_equal, before_printing, print_error, False, nothing_to_copy,
                           recognise_suppression, read_suppression, matches_suppression, error_name,
                           describe_suppression, describe_use, note_use);
    VG_(needs_xml_output)();
}
