#include "valgrind/walks/interpreter.h"

#include "core/answers/inspection.h"
#include "core/blame/interpreters.h"
#include "record/heap/heap.h"
#include "record/ledger/usage.h"
#include "record/scan/own_process.h"
#include "valgrind/options/options.h"
#include "valgrind/walks/walk.h"

static void list_types(const Graph *graph, void *out)
{
    enum { TYPES_SHOWN = 5 };

    types_print(out, graph, TYPES_SHOWN);
}

void interpreter_describe_heap(Output *out, const HChar *moment)
{
    if (VG_(clo_verbosity) == 0 || VG_(clo_xml) || !interpreter_is_present())
        return;
    Array *live = usage_measure(&heap_ledger, MEASURE_LIVE);
    const HChar *name = interpreter_of_usage(live);

    array_delete(live);
    if (!name)
        return;
    print(out,
          "\nThe lines that allocate are %s's own, and not those of the script that it runs.\n",
          name);
    if (own_process.has_python && options.leak_check != LEAK_CHECK_NO) {
        print(out, "Its objects %s, by type:\n", moment);
        walk_heap(walk_log(), walk_options_for_blocks(), list_types, out);
    }
}
