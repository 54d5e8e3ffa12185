/* The leak_check monitor command, which takes memcheck's words and has its defaults. */
#include "output/leak_check.h"
#include "tool/commands.h"
#include "tool/file_names.h"
#include "tool/monitor.h"
#include "tool/options.h"
#include "walk/interior.h"

#define WORDS                                                                                      \
    "full summary xtleak kinds reachable possibleleak definiteleak heuristics increased changed "  \
    "any unlimited limited"

enum {
    FULL,
    SUMMARY,
    XTLEAK,
    KINDS,
    REACHABLE,
    POSSIBLE_LEAK,
    DEFINITE_LEAK,
    HEURISTICS,
    INCREASED,
    CHANGED,
    ANY,
    UNLIMITED,
    LIMITED,
};

static Bool read_set(HChar **arguments, const HChar *names, UInt *set)
{
    const HChar *word = monitor_word(arguments);

    if (word && VG_(parse_enum_set)(names, True, word, set))
        return True;
    monitor_error("give all, none, or some of %s", names);
    return False;
}

static Bool read_word(const HChar *word, HChar **arguments, LeakCheck *check, UInt *heuristics)
{
    const HChar *problem;
    Int id = VG_(keyword_id)(WORDS, word, kwd_report_none);

    switch (id) {
    case FULL:
    case SUMMARY:
        check->is_full = id == FULL;
        return True;
    case XTLEAK:
        check->xtree_path = file_name_expand("xtleak.kcg.%p.%n", &problem);
        return True;
    case KINDS:
        return read_set(arguments, LEAK_KIND_NAMES, &check->shown_kinds);
    case REACHABLE:
        check->shown_kinds = ~0U;
        return True;
    case POSSIBLE_LEAK:
        check->shown_kinds = ~(1U << LEAK_REACHABLE);
        return True;
    case DEFINITE_LEAK:
        check->shown_kinds = 1 << LEAK_DEFINITE;
        return True;
    case HEURISTICS:
        return read_set(arguments, HEURISTIC_NAMES, heuristics);
    case INCREASED:
    case CHANGED:
    case ANY:
        check->changes = id == ANY ? LEAKS_ANY : id == CHANGED ? LEAKS_CHANGED : LEAKS_INCREASED;
        return True;
    case UNLIMITED:
    case LIMITED:
        check->most_records = ~0U;
        return id == UNLIMITED ||
               monitor_count(monitor_word(arguments) ?: "", &check->most_records);
    default:
        monitor_error("'%s' is not one of: %s", word, WORDS);
        return False;
    }
}

void command_leak_check(HChar *arguments)
{
    LeakCheck check = {.is_full = True,
                       .shown_kinds = ~(1U << LEAK_REACHABLE),
                       .changes = LEAKS_INCREASED,
                       .most_records = ~0U,
                       .with_summary = True};
    UInt heuristics = options.heuristics;

    for (const HChar *word; (word = monitor_word(&arguments));) {
        if (!read_word(word, &arguments, &check, &heuristics))
            return;
    }
    Graph graph = graph_build(heuristics, VG_(gdb_printf));
    const HChar *error = leak_check(&graph, check);
    if (check.xtree_path)
        monitor_report_file(check.xtree_path, error);
    graph_destroy(&graph);
}
