#include "core/verdict/verdict.h"

#include "core/verdict/finding_holders.h"
#include "core/verdict/finding_rules.h"
#include "core/verdict/finding_text.h"
#include "core/verdict/inspected.h"
#include "core/verdict/remarks.h"
#include "core/verdict/short_names.h"
#include "core/verdict/source_lines.h"

const char *const finding_kind_names[FINDING_KINDS] = {"lost",   "growing",     "piled-up",
                                                       "pinned", "unexplained", "held"};

/* For holders, or for the cycles among what is lost. */
static bool wants_graph(const Array *findings, const Profile *profile)
{
    for (size_t i = 0; i < array_size(findings); i++) {
        const Finding *finding = ARRAY_AT(Finding, findings, i);

        if (finding_can_have_holders(finding) ||
            (finding->kind == FINDING_LOST && array_size(profile->lost_through)))
            return true;
    }
    return false;
}

static Verdict verdict_on_inspection(const Profile *profile, const Graph *graph)
{
    Array *findings = inspected_findings(profile, graph);

    return (Verdict){findings, inspected_remarks(profile, findings), .wants_graph = true};
}

Verdict verdict_find(const Profile *profile, const Graph *graph)
{
    if (profile->run.inspection)
        return verdict_on_inspection(profile, graph);

    Array *findings = finding_rules_apply(profile, graph);

    if (graph)
        findings_add_holders(findings, graph, 2);
    findings_recall_holders(findings, profile->holder_notes);
    findings_describe(findings, profile);
    return (Verdict){findings, remarks_on(findings, profile),
                     .wants_graph = wants_graph(findings, profile)};
}

void verdict_print_names(Output *out, const Verdict *verdict, const char *text)
{
    if (verdict->style.has_whole_names)
        print(out, "%s", text);
    else
        print_with_short_names(out, text);
}

/* As a compiler has them: red for what is certain, and the colours of a warning and of a note. */
static const char *colour_of(FindingKind kind)
{
    return kind == FINDING_LOST                               ? "\033[1;31m"
           : kind == FINDING_PILED_UP || kind == FINDING_HELD ? "\033[1;36m"
                                                              : "\033[1;35m";
}

static void print_finding(Output *out, const Verdict *verdict, size_t index)
{
    const Finding *finding = ARRAY_AT(Finding, verdict->findings, index);
    bool uses_colour = verdict->style.uses_colour;
    const char *marks[2] = {uses_colour ? colour_of(finding->kind) : "",
                            uses_colour ? "\033[0m" : ""};

    print(out, "%sFinding %zu:%s %s", marks[0], index + 1, marks[1], uses_colour ? "\033[1m" : "");
    verdict_print_names(out, verdict, finding->sentence);
    print(out, "%s\n", marks[1]);
    if (verdict->style.shows_source && finding->place)
        source_lines_print(out, finding->place, marks);
    for (size_t i = 0; i < array_size(finding->details); i++) {
        print(out, "    ");
        verdict_print_names(out, verdict, *ARRAY_AT(char *, finding->details, i));
        print(out, "\n");
    }
}

void verdict_print(Output *out, const Verdict *verdict)
{
    for (size_t i = 0; i < array_size(verdict->findings); i++)
        print_finding(out, verdict, i);
    for (size_t i = 0; i < array_size(verdict->remarks); i++)
        print(out, "%s\n", *ARRAY_AT(char *, verdict->remarks, i));
}

void verdict_destroy(Verdict *verdict)
{
    findings_delete(verdict->findings);
    sentences_delete(verdict->remarks);
    *verdict = (Verdict){0};
}
