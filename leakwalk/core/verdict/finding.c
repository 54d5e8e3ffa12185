#include "core/verdict/finding.h"

#include "core/blame/ranking.h"
#include "core/verdict/headlines.h"

Finding *findings_add(Array *findings, FindingKind kind, Measure measure, Array *stacks)
{
    Share largest = *ARRAY_AT(Share, stacks, 0);
    Share amount = usage_total(stacks);

    for (size_t i = 1; i < array_size(stacks); i++) {
        if (ARRAY_AT(Share, stacks, i)->bytes > largest.bytes)
            largest = *ARRAY_AT(Share, stacks, i);
    }
    amount.context = largest.context;
    array_add(findings, &(Finding){kind, measure_resource(measure), measure, amount, stacks,
                                   ranking_label(largest.context),
                                   .headline = headline_of_finding(largest.context)});
    return array_last(findings);
}

bool *finding_mark_stacks(const Finding *finding, Arena *arena)
{
    bool *marks = NEW_IN(arena, bool, contexts_end());

    for (size_t i = 0; i < array_size(finding->stacks); i++)
        marks[ARRAY_AT(Share, finding->stacks, i)->context] = true;
    return marks;
}

bool finding_sum_use(const Finding *finding, const Array *groups, Long bytes[USE_KINDS])
{
    bool *is_findings = finding_mark_stacks(finding, NULL);

    for (size_t i = 0; i < array_size(groups); i++) {
        const UseGroup *group = ARRAY_AT(UseGroup, groups, i);

        if (is_findings[group->share.context] && (finding->was_freed || group->fate == FATE_LIVE))
            bytes[group->kind] += group->share.bytes;
    }
    arena_free(NULL, is_findings);
    return !finding->was_freed && bytes[USE_BUSY] > finding->amount.bytes / 10 * 9;
}

void sentences_delete(Array *sentences)
{
    for (size_t i = 0; i < array_size(sentences); i++)
        platform_release(*ARRAY_AT(char *, sentences, i));
    array_delete(sentences);
}

void findings_remove(Array *findings, size_t index)
{
    Finding *finding = ARRAY_AT(Finding, findings, index);

    array_delete(finding->stacks);
    platform_release(finding->sentence);
    sentences_delete(finding->details);
    array_delete(finding->holders);
    array_delete(finding->clues);
    array_remove(findings, index);
}

void findings_truncate(Array *findings, size_t most)
{
    while (array_size(findings) > most)
        findings_remove(findings, array_size(findings) - 1);
}

void findings_delete(Array *findings)
{
    findings_truncate(findings, 0);
    array_delete(findings);
}

Share *usage_by_context(const Array *usage)
{
    Share *shares = NEW_ZEROED(Share, contexts_end());

    for (size_t i = 0; i < array_size(usage); i++)
        shares[ARRAY_AT(Share, usage, i)->context] = *ARRAY_AT(Share, usage, i);
    return shares;
}
