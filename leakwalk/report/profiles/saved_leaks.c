#include "report/profiles/saved_leaks.h"

#include "core/answers/loss_stacks.h"
#include "core/answers/suppressing.h"
#include "core/answers/suppression_files.h"
#include "report/symbols/complaints.h"
#include "report/symbols/object_symbols.h"

static const CodeReader code = {object_symbols_caller, object_symbols_call_sites,
                                object_symbols_call_is_inferred};

static uintptr_t stack_number(ContextId site, bool is_whole)
{
    static HashTable known;

    return loss_stack_number(&known, site, (Addr)allocator_of(site),
                             suppressions_compared_frames(report_options.leak_frames, is_whole));
}

static uintptr_t number_of_shown_stack(ContextId site)
{
    return stack_number(site, false);
}

static uintptr_t number_of_whole_stack(ContextId site)
{
    return stack_number(site, true);
}

LossBook saved_leaks_book(bool (*report)(const LossReport *report, bool prints, bool is_error),
                          bool whole_stacks)
{
    return (LossBook){.number_of_stack =
                          whole_stacks ? number_of_whole_stack : number_of_shown_stack,
                      .report = report};
}

const Graph *saved_leaks_graph(Input *input)
{
    const Profile *profile = &input->file.profile;

    return input->file.graph_data &&
                   (array_size(profile->lost_through) || profile->run.tracked ||
                    array_size(profile->measures[MEASURE_FIRST_KIND + LEAK_POSSIBLE]))
               ? input_graph(input)
               : NULL;
}

bool saved_leak_is_suppressed(const LossRecord *record)
{
    return record_is_suppressed(record, report_options.leak_frames, &code);
}

const char *saved_leak_suppression(const LossRecord *record)
{
    return record_suppression(record, report_options.leak_frames, &code);
}

Array *suppressions_unused(unsigned kinds)
{
    Array *unused = NEW_ARRAY(const Suppression *);

    for (size_t i = 0; i < array_size(all_suppressions); i++) {
        const Suppression *entry = ARRAY_AT(Suppression, all_suppressions, i);

        if (!entry->is_used && entry->kinds & kinds)
            array_add(unused, &entry);
    }
    return unused;
}

void suppressions_report_unused(unsigned kinds)
{
    g_autoptr(Array) unused = suppressions_unused(kinds);
    size_t shown =
        report_options.is_verbose ? unused->count : MIN(unused->count, options_most_lines());

    for (size_t i = 0; i < shown; i++) {
        const Suppression *entry = *ARRAY_AT(const Suppression *, unused, i);

        complain(text_format("%s:%u: the suppression '%s' matches nothing", entry->file,
                             entry->line, entry->name));
    }
    if (shown < unused->count)
        complain(text_format("nor do %zu more; -v lists them", unused->count - shown));
}
