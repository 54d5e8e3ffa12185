#include "valgrind/options/memcheck_options.h"

#include "core/base/text.h"

/* Memcheck's own, and those of the core's that shape a leak report. */
static const HChar *const about_leaks[] = {"leak-check=*",
                                           "leak-check-heuristics=*",
                                           "leak-resolution=*",
                                           "show-leak-kinds=*",
                                           "show-reachable=*",
                                           "show-possibly-lost=*",
                                           "errors-for-leak-kinds=*",
                                           "xtree-leak=*",
                                           "xtree-leak-file=*",
                                           "suppressions=*",
                                           "default-suppressions=*",
                                           "gen-suppressions=*",
                                           "error-exitcode=*",
                                           "error-markers=*",
                                           "exit-on-first-error=*",
                                           "show-error-list=*",
                                           "num-callers=*",
                                           "run-libc-freeres=*",
                                           "run-cxx-freeres=*",
                                           "xml=*",
                                           "xml-*",
                                           NULL};

static const HChar *const idle[] = {"--expensive-definedness-checks",
                                    "--free-fill",
                                    "--freelist-big-blocks",
                                    "--freelist-vol",
                                    "--ignore-range-below-sp",
                                    "--ignore-ranges",
                                    "--keep-stacktraces",
                                    "--malloc-fill",
                                    "--partial-loads-ok",
                                    "--show-mismatched-frees",
                                    "--show-realloc-size-zero",
                                    "--track-origins",
                                    "--undef-value-errors",
                                    "--workaround-gcc296-bugs"};

static UInt given_idle; /* A bit for each. */

static const HChar **argument_at(Word index)
{
    return VG_(indexXA)(VG_(args_for_valgrind), index);
}

static Bool asks_for_pages(void)
{
    static const HChar *const forms[] = {"--pages-as-heap=*", "--leakwalk:pages-as-heap=*", NULL};

    for (Word i = VG_(sizeXA)(VG_(args_for_valgrind)); i-- > 0;) {
        if (text_matches_any(*argument_at(i), forms))
            return text_matches(*argument_at(i), "*=yes");
    }
    return False;
}

void memcheck_options_adopt(void)
{
    static const HChar prefix[] = "--memcheck:";

    if (asks_for_pages()) /* That refuses a leak check, and a .valgrindrc must not stop it. */
        return;
    for (Word i = 0; i < VG_(sizeXA)(VG_(args_for_valgrind)); i++) {
        const HChar **argument = argument_at(i);

        if (text_starts_with(*argument, prefix) &&
            text_matches_any(*argument + sizeof prefix - 1, about_leaks))
            *argument = text_format("--leakwalk:%s", *argument + sizeof prefix - 1);
    }
}

Bool memcheck_option_is_idle(const HChar *argument)
{
    for (UInt i = 0; i < COUNT_OF(idle); i++) {
        if (VG_(check_clom)(cloP, argument, idle[i],
                            text_matches(argument, text_brief("%s=*", idle[i])))) {
            given_idle |= 1U << i;
            return True;
        }
    }
    return False;
}

void memcheck_options_note_idle(void)
{
    if (!given_idle)
        return;
    VG_(umsg)("Note: leakwalk checks only for leaks, so these options of memcheck's do nothing:");
    for (UInt i = 0; i < COUNT_OF(idle); i++) {
        if (given_idle >> i & 1)
            VG_(umsg)(" %s", idle[i]);
    }
    VG_(umsg)("\n");
}
