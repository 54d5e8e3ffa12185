/* The commands that print what the tool itself would, as text. */
#include "output/listing.h"
#include "report/commands/commands.h"

static OutputFile *printed_to;

PRINTF_CHECK(1, 2) static UInt print(const HChar *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    g_string_append_vprintf(printed_to->bytes, format, arguments);
    va_end(arguments);
    return 0;
}

int command_top(OutputFile *file, const Profile *profile)
{
    UInt measure = options_measure(profile, PROFILE_PEAK);
    Share total = usage_total(profile->measures[measure]);

    printed_to = file;
    print("%s B in %s block%s %s, in %s\n", text_number(total.bytes), text_number(total.blocks),
          plural(total.blocks), measure_meaning(measure), text_escaped(profile->run.command, ""));
    list_sites(print, g_array_copy(profile->measures[measure]),
               (ListStyle){.most = report_options.most_lines, .with_stacks = True});
    return 0;
}

int command_why(OutputFile *file, const Profile *profile)
{
    const Holdings *holdings = &profile->holdings;

    if (!holdings->chains)
        fail("%s has no chains. They need a run with its leak check on, or with --why.",
             profile->path);
    printed_to = file;
    holdings_print_heading(print, holdings->moment, holdings->heap_bytes);
    for (Word i = 0; i < array_size(holdings->chains); i++)
        chain_print(print, ARRAY_AT(Chain, holdings->chains, i), NULL);
    return 0;
}
