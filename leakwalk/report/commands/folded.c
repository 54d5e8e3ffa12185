/* Folded stacks, which flamegraph.pl and speedscope read: "outer;inner BYTES". */
#include "blame/labels.h"
#include "blame/ranking.h"
#include "report/commands/commands.h"

static const char *folded_stack(ContextId context)
{
    g_autoptr(GString) stack = g_string_new(NULL);

    for (View view = view_for_files(context); view_frame(view); view = view_outer(view)) {
        if (stack->len)
            g_string_prepend_c(stack, ';');
        g_string_prepend(stack, text_escaped(label_function(view_frame(view)), ";"));
    }
    return text_intern(stack->str);
}

int command_folded(OutputFile *file, const Profile *profile)
{
    const XArray *usage = profile->measures[options_measure(profile, PROFILE_PEAK)];
    Ranking ranking = ranking_start();

    for (Word i = 0; i < array_size(usage); i++) {
        const Share *share = ARRAY_AT(Share, usage, i);

        if (share->bytes)
            ranking_add(&ranking, folded_stack(share->context), *share);
    }
    g_autoptr(GArray) stacks = ranking_finish(&ranking);
    for (Word i = 0; i < array_size(stacks); i++)
        file_printf(file, "%s %lld\n", ARRAY_AT(Rank, stacks, i)->label,
                    ARRAY_AT(Rank, stacks, i)->bytes);
    return 0;
}
