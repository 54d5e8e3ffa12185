#include "report/diagnostics/formats.h"

#include "core/answers/clues.h"
#include "core/blame/labels.h"
#include "core/options/report_options.h"
#include "report/host/json.h"
#include "report/symbols/source_paths.h"

#include <stdlib.h>

#define SOURCE_ROOT "SRCROOT"

/* A brace that is not doubled would open a placeholder. */
static void set_message(json_object *object, const char *key, const char *text)
{
    g_autoptr(GString) doubled = g_string_new(NULL);

    for (; *text; text++)
        g_string_append_len(g_string_append_c(doubled, *text), text, *text == '{' || *text == '}');
    json_set_text(json_add_object(object, key), "text", doubled->str);
}

static void set_uri(json_object *artifact, const char *path)
{
    g_autofree char *escaped = g_uri_escape_string(path, "/", false);

    json_set_text(artifact, "uri", text_format("%s%s", *path == '/' ? "file://" : "", escaped));
}

static void set_location(json_object *location, SourceFrame *frame, const char *message)
{
    const char *path = source_path(frame);

    if (path || frame->object) {
        json_object *physical = json_add_object(location, "physicalLocation");
        json_object *artifact = json_add_object(physical, "artifactLocation");

        set_uri(artifact, path ?: frame->object->path);
        if (source_path_in_tree(frame))
            json_set_text(artifact, "uriBaseId", SOURCE_ROOT);
        if (path)
            json_set_number(json_add_object(physical, "region"), "startLine", frame->line);
    }
    json_object *logical = json_append_object(json_add_array(location, "logicalLocations"));

    json_set_text(logical, "fullyQualifiedName", label_function(frame));
    json_set_text(logical, "kind", "function");
    if (message)
        set_message(location, "message", message);
}

/* An Array of SourceFrame *, innermost first. */
static Array *frames_of(View view)
{
    Array *frames = NEW_ARRAY(SourceFrame *);

    for (; view_frame(view) && frames->count + 1 < MAX(report_options.leak_frames, 2U);
         view = view_outer(view)) {
        if (view_frame(view)->kind != SOURCE_NOTE)
            array_add(frames, &(SourceFrame *){view_frame(view)});
    }
    return frames;
}

static SourceFrame *outermost(const Array *frames, size_t depth)
{
    return frames && depth < frames->count
               ? *ARRAY_AT(SourceFrame *, frames, frames->count - 1 - depth)
               : NULL;
}

/* The calls down to a stack's innermost frame, but for those that the stack before has made. */
static void add_steps(json_object *steps, const Array *frames, const Array *before,
                      const char *kind, const char *message)
{
    size_t depth = 0;

    while (depth + 1 < frames->count && outermost(frames, depth) == outermost(before, depth))
        depth++;
    for (; depth < frames->count; depth++) {
        json_object *step = json_append_object(steps);
        SourceFrame *callee = outermost(frames, depth + 1);

        set_location(json_add_object(step, "location"), outermost(frames, depth),
                     callee ? text_format("Calls %s", label_function(callee)) : message);
        json_set_number(step, "nestingLevel", (Long)depth);
        json_set_text(step, "importance", callee ? "important" : "essential");
        json_object_array_add(json_add_array(step, "kinds"), json_text(callee ? "call" : kind));
    }
}

/* From the outermost caller to the allocation, and on to where the block was lost. */
static void set_flow(json_object *result, const Diagnostic *diagnostic)
{
    g_autoptr(Array) allocation = frames_of(diagnostic->allocation);
    g_autoptr(Array) loss =
        frames_of(diagnostic_clue(diagnostic) ? diagnostic_view(diagnostic) : (View){0});

    if (!allocation->count)
        return;
    json_object *flow = json_append_object(json_add_array(result, "codeFlows"));
    json_object *steps =
        json_add_array(json_append_object(json_add_array(flow, "threadFlows")), "locations");

    add_steps(steps, allocation, NULL, "acquire", "Allocated here");
    add_steps(steps, loss, allocation, "danger", diagnostic->sentence);
}

static void set_properties(json_object *properties, const Diagnostics *diagnostics,
                           const Diagnostic *diagnostic)
{
    const Clue *clue = diagnostic_clue(diagnostic);
    json_object *tests = json_add_array(properties, "tests");

    for (size_t i = 0; i < array_size(diagnostic->runs); i++)
        json_object_array_add(tests, json_text(diagnostic_command(diagnostics, diagnostic, i)));
    json_set_amount(properties, diagnostic->resource, diagnostic->amount);
    json_set_if_known(properties, "grade", clue ? clue_grade_name(clue) : NULL);
    json_set_if_known(properties, "variable", diagnostic_variable(diagnostic));
}

static const char *as_sentence(const char *text)
{
    return g_str_has_suffix(text, ".") ? text : text_format("%s.", text);
}

static void set_result(json_object *result, const Diagnostics *diagnostics,
                       const Diagnostic *diagnostic)
{
    g_auto(Buffer) message = buffer_start();

    print(&message.out, "%s", as_sentence(diagnostic->sentence));
    for (size_t i = 0; i < array_size(diagnostic->details); i++)
        print(&message.out, " %s", as_sentence(*ARRAY_AT(const char *, diagnostic->details, i)));
    print(&message.out, " %s.", diagnostic_runs_text(diagnostics, diagnostic));
    json_set_text(result, "ruleId", diagnostic->rule);
    json_set_text(result, "level", diagnostic->is_error ? "error" : "warning");
    set_message(result, "message", buffer_text(&message));
    if (diagnostic->place)
        set_location(json_append_object(json_add_array(result, "locations")), diagnostic->place,
                     NULL);
    set_flow(result, diagnostic);
    set_properties(json_add_object(result, "properties"), diagnostics, diagnostic);
}

static void set_driver(json_object *driver, const Diagnostics *diagnostics)
{
    g_auto(HashTable) listed = {0};

    json_set_text(driver, "name", "leakwalk");
    json_set_text(driver, "version", PACKAGE_VERSION);
    json_object *rules = json_add_array(driver, "rules");
    for (size_t i = 0; i < array_size(diagnostics->all); i++) {
        const Diagnostic *diagnostic = diagnostic_at(diagnostics, i);
        bool is_new;

        hash_number(&listed, (uintptr_t)text_intern(diagnostic->rule), &is_new);
        if (!is_new)
            continue;
        json_object *rule = json_append_object(rules);

        json_set_text(rule, "id", diagnostic->rule);
        set_message(rule, "shortDescription", as_sentence(diagnostic->meaning));
    }
}

void sarif_write(Output *out, const Diagnostics *diagnostics)
{
    g_autoptr(json_object) log = json_object_new_object();
    g_autofree char *top =
        report_options.source_folder ? realpath(report_options.source_folder, NULL) : NULL;

    json_set_text(log, "$schema",
                  "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/"
                  "sarif-schema-2.1.0.json");
    json_set_text(log, "version", "2.1.0");

    json_object *run = json_append_object(json_add_array(log, "runs"));

    set_driver(json_add_object(json_add_object(run, "tool"), "driver"), diagnostics);
    if (top)
        set_uri(json_add_object(json_add_object(run, "originalUriBaseIds"), SOURCE_ROOT),
                top[1] ? text_format("%s/", top) : top);

    json_object *results = json_add_array(run, "results");

    for (size_t i = 0; i < array_size(diagnostics->all); i++)
        set_result(json_append_object(results), diagnostics, diagnostic_at(diagnostics, i));
    json_print(out, log);
}
