#include "report/profiles/saved_graph.h"

#include "core/base/progress.h"
#include "core/formats/graph_reader.h"
#include "core/formats/ignoring.h"
#include "core/graph/builder.h"
#include "report/options/options.h"
#include "report/symbols/object_symbols.h"
#include "report/symbols/tail_calls.h"
#include "report/types/inferred_typing.h"

/* In a stripped program each word of a global is a root of its own. With the symbol they are one.
 */
typedef struct {
    GraphBuilder builder;
    void (*add_root)(GraphSink *sink, const Root *root); /* The builder's own. */
    Root latest;
    bool has_root;
} Namer;

static void name_root(GraphSink *sink, const Root *given)
{
    Namer *namer = (Namer *)sink;
    Root root = *given;
    const Range *symbol = root.kind == ROOT_GLOBAL && root.object && !root.symbol
                              ? object_symbols_variable_symbol(root.object, root.address)
                              : NULL;

    if (symbol) {
        root.symbol = text_intern(symbol_name(symbol));
        root.address = root.object->bias + symbol->start;
    }
    if (!namer->has_root || !roots_are_one(&root, &namer->latest))
        namer->add_root(sink, &root);
    namer->latest = root;
    namer->has_root = true;
}

static bool run_trusted_offsets(const Run *run)
{
    const char *option = g_strrstr(run->options ?: "", "--leak-check-heuristics=");

    return option && g_strstr_len(option, (gssize)strcspn(option, " "), "offsets");
}

const char *saved_graph_read(const ProfileFile *file, Arena *arena, Graph **graph)
{
    Namer namer = {.builder = graph_builder(arena)};

    namer.add_root = namer.builder.sink.root;
    namer.builder.sink.root = name_root;
    progress_start(platform_log());
    const char *problem = graph_read(file, arena, &namer.builder.sink);
    if (problem)
        return problem;
    *graph = graph_finish(&namer.builder);
    (*graph)->trusts_offsets = run_trusted_offsets(&file->profile.run);
    if (file->profile.run.inspection)
        (*graph)->rounding = file->profile.run.inspection->rounding;
    graph_restore_tail_calls(*graph);
    ignore_in_graph(*graph);
    if (report_options.infers_types)
        (*graph)->typing = inferred_typing(*graph);
    return NULL;
}
