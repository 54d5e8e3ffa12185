#include "core/verdict/verdict.h"

#include "core/blame/trends.h"
#include "core/verdict/finding_holders.h"
#include "core/verdict/finding_rules.h"
#include "core/verdict/finding_text.h"
#include "core/verdict/remarks.h"

const char *const finding_kind_names[FINDING_KINDS] = {"lost", "growing", "piled-up", "pinned",
                                                       "unexplained"};

Verdict verdict_find(const Profile *profile, const Graph *graph)
{
    Array *findings = finding_rules_apply(profile);

    if (graph)
        findings_add_holders(findings, graph);
    findings_recall_holders(findings, profile->holder_notes);
    findings_describe(findings, profile);
    return (Verdict){findings, remarks_on(findings, profile),
                     trends_find(&profile->histories[RESOURCE_HEAP])};
}

bool verdict_wants_graph(const Verdict *verdict)
{
    for (size_t i = 0; i < array_size(verdict->findings); i++) {
        if (finding_can_have_holders(ARRAY_AT(Finding, verdict->findings, i)))
            return true;
    }
    return false;
}

static void print_sentences(Output *out, const char *indent, const Array *sentences)
{
    for (size_t i = 0; i < array_size(sentences); i++)
        print(out, "%s%s\n", indent, *ARRAY_AT(char *, sentences, i));
}

void verdict_print(Output *out, const Verdict *verdict)
{
    for (size_t i = 0; i < array_size(verdict->findings); i++) {
        const Finding *finding = ARRAY_AT(Finding, verdict->findings, i);

        print(out, "Finding %zu: %s\n", i + 1, finding->sentence);
        print_sentences(out, "    ", finding->details);
    }
    print_sentences(out, "", verdict->remarks);
}

void verdict_destroy(Verdict *verdict)
{
    findings_delete(verdict->findings);
    sentences_delete(verdict->remarks);
    array_delete(verdict->trends);
    *verdict = (Verdict){0};
}
