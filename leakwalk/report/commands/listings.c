/* The commands that print what the tool itself would, as text. */
#include "core/answers/chain_text.h"
#include "core/answers/listing.h"
#include "report/commands/commands.h"

int command_top(Output *out, const Input *input)
{
    const Profile *profile = &input->file.profile;
    unsigned measure = input_measure(input, MEASURE_PEAK);
    Share total = usage_total(profile->measures[measure]);

    print(out, "%s %s, in %s\n", text_share(total), measure_names(measure).meaning,
          text_escaped(profile->run.command, ""));
    list_sites(out, profile->measures[measure],
               (ListStyle){.most = report_options.most_lines, .callers = report_options.callers});
    return 0;
}

int command_why(Output *out, const Input *input)
{
    const Profile *profile = &input->file.profile;
    const Holdings *holdings = &profile->holdings;

    if (!holdings->chains)
        fail("%s has no chains. They need a run with its leak check on, or with --why.",
             input->name);
    holdings_print_heading(out, holdings->moment, holdings->heap_bytes);
    for (size_t i = 0; i < array_size(holdings->chains); i++)
        chain_print(out, ARRAY_AT(Chain, holdings->chains, i), NULL);
    return 0;
}
