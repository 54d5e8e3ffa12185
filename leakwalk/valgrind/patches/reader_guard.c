#include "valgrind/patches/reader_guard.h"

#include "core/base/text.h"
#include "valgrind/platform/core_log.h"

static struct {
    Bool is_on, abandons_at_complaint;
    Reading result;
    VG_MINIMAL_JMP_BUF(way_out);
} guard;

static Lack greatest_lack;

/* The compiler's own longjmp, which some targets use, cannot share a function with its setjmp. */
__attribute__((noinline)) static void abandon_any_reading(void)
{
    if (!guard.is_on)
        return;
    guard.result = READING_ABANDONED;
    VG_MINIMAL_LONGJMP(guard.way_out);
}

void wrapped_exit(Int status)
{
    abandon_any_reading();
    real_exit(status);
}

void wrapped_core_panic(const HChar *message)
{
    abandon_any_reading();
    real_core_panic(message);
}

void wrapped_assert_fail(Bool is_core, const HChar *condition, const HChar *file, Int line,
                         const HChar *function, const HChar *format, ...)
{
    HChar message[2048];
    va_list arguments;

    abandon_any_reading();
    va_start(arguments, format);
    VG_(vsnprintf)(message, sizeof message, format, arguments);
    va_end(arguments);
    real_assert_fail(is_core, condition, file, line, function, "%s", message);
}

void wrapped_symerr(const DebugInfo *info, Bool is_serious, const HChar *message)
{
    real_symerr(info, is_serious, message);
    if (!guard.is_on || !is_serious)
        return;
    guard.result = READING_COMPLAINED;
    if (guard.abandons_at_complaint)
        abandon_any_reading();
}

__attribute__((noinline)) static void attempt(void (*read)(void *), void *data)
{
    if (VG_MINIMAL_SETJMP(guard.way_out) == 0)
        read(data);
}

Reading reader_guard(void (*read)(void *), void *data, UInt flags)
{
    CoreLog log = core_log_mute();

    if (!(flags & GUARD_QUIET) || VG_(clo_verbosity) > 1)
        core_log_restore(log);
    guard.is_on = True;
    guard.abandons_at_complaint = (flags & GUARD_STRICT) != 0;
    guard.result = READING_DONE;
    attempt(read, data);
    guard.is_on = False;
    core_log_restore(log);
    return guard.result;
}

void reader_note_lack(Lack lack)
{
    greatest_lack = MAX(greatest_lack, lack);
}

#define NO_LINES "That code has names from the symbol table, but no lines or inlined calls.\n"
#define NO_INLINED "Inlined calls are missing, so a line may be in a function inlined there.\n"
#define USE_REPORT "leakwalk-report gives them from a --profile-file"

static const struct {
    const HChar *what, *effect;
} notes[] = {
    [LACKS_UNWIND_TABLES] = {"all the unwind tables",
                             "Only --capture=unwind and the core's own stack traces need them.\n"},
    [LACKS_INLINED_CALLS] = {"all the inlined calls and variables", NO_INLINED USE_REPORT ".\n"},
    [LACKS_SPLIT_PART] = {"the .dwo files", NO_INLINED USE_REPORT ".\n"},
    [LACKS_DAMAGED_UNITS] = {"some of the DWARF", NO_LINES USE_REPORT ", or says why not.\n"},
    [LACKS_NEWER_UNITS] = {"clang's or split DWARF 5",
                           NO_LINES USE_REPORT "; or compile with -gdwarf-4.\n"},
    [LACKS_COMPRESSED_SECTIONS] = {"the zstd sections",
                                   NO_LINES USE_REPORT "; or compress with zlib.\n"},
};

void wrapped_canonicaliseTables(DebugInfo *info)
{
    static Bool was_noted[COUNT_OF(notes)];
    Lack lack = greatest_lack;

    real_canonicaliseTables(info);
    greatest_lack = LACKS_NOTHING;
    if (lack == LACKS_NOTHING || (was_noted[lack] && VG_(clo_verbosity) <= 1))
        return;
    was_noted[lack] = True;
    VG_(umsg)("Note: Valgrind %s cannot read %s in %s.\n%s%s", VALGRIND_VERSION, notes[lack].what,
              text_escaped(VG_(DebugInfo_get_filename)(info), ""), notes[lack].effect,
              VG_(clo_verbosity) > 1 ? "" : "With -v, every such object is named.\n");
}
