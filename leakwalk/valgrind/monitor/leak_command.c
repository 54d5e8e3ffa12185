/* The leak_check monitor command, which takes memcheck's words and has its defaults. */
#include "record/run/leak_checks.h"
#include "record/run/walk.h"
#include "record/saving/file_names.h"
#include "record/scan/interior.h"
#include "valgrind/monitor/commands.h"
#include "valgrind/monitor/monitor.h"

#define WORDS                                                                                      \
    "full summary xtleak kinds reachable possibleleak definiteleak heuristics increased changed "  \
    "new any unlimited limited"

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
    NEW_RECORDS,
    ANY,
    UNLIMITED,
    LIMITED,
};

typedef struct {
    LeakCheck check;
    ScanOptions scan;
    const HChar *tree_path; /* Or NULL. */
} Request;

static Bool read_set(HChar **arguments, const HChar *names, UInt *set)
{
    const HChar *word = monitor_word(arguments);

    if (word && text_to_set(word, names, set))
        return True;
    monitor_error("give all, none, or some of %s", names);
    return False;
}

static Bool read_word(const HChar *word, HChar **arguments, Request *request)
{
    LeakCheck *check = &request->check;
    const HChar *problem;
    Int id = VG_(keyword_id)(WORDS, word, kwd_report_none);

    switch (id) {
    case FULL:
    case SUMMARY:
        check->is_full = id == FULL;
        return True;
    case XTLEAK:
        request->tree_path = file_name_expand("xtleak.kcg.%p.%n", &problem);
        return True;
    case KINDS:
        return read_set(arguments, leak_kind_list(), &check->shown_kinds);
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
        if (heuristics_from_text(monitor_word(arguments) ?: "", &request->scan.heuristics))
            return True;
        monitor_error("give all, none, or some of %s", HEURISTIC_NAMES);
        return False;
    case INCREASED:
    case CHANGED:
    case NEW_RECORDS:
    case ANY:
        check->changes =
            (LeakChanges[]){LEAKS_INCREASED, LEAKS_CHANGED, LEAKS_NEW, LEAKS_ANY}[id - INCREASED];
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

static void check_graph(const Graph *graph, void *data)
{
    const Request *request = data;

    leak_checks_run(platform_log(), graph, request->check);
    if (request->tree_path)
        monitor_report_file(request->tree_path,
                            leak_checks_write_tree(request->tree_path, graph->arena));
}

void command_leak_check(HChar *arguments)
{
    Request request = {.check = {.is_full = True,
                                 .shown_kinds = ~(1U << LEAK_REACHABLE),
                                 .changes = LEAKS_INCREASED,
                                 .most_records = ~0U,
                                 .prints_summary = True},
                       .scan = walk_options()};

    for (const HChar *word; (word = monitor_word(&arguments));) {
        if (!read_word(word, &arguments, &request))
            return;
    }
    request.check.prints_records = !request.tree_path;
    request.check.prints_cycles = !request.tree_path && !VG_(clo_xml);
    leak_checks_walk(&debugger_output, request.check, request.scan.heuristics, check_graph,
                     &request);
}
