/* Folded stacks, which flamegraph.pl and speedscope read: "outer;inner BYTES". */
#include "core/blame/labels.h"
#include "core/blame/ranking.h"
#include "report/commands/commands.h"

static const char *folded_stack(ContextId context)
{
    g_autoptr(GString) stack = g_string_new(NULL);

    for (View view = view_for_files(context); view_frame(view); view = view_outer(view)) {
        SourceFrame *frame = view_frame(view);
        /* A script's names, such as <module> and __init__, say little by themselves. */
        bool needs_place = frame->language && frame->file;

        if (stack->len)
            g_string_prepend_c(stack, ';');
        g_string_prepend(
            stack, text_escaped(needs_place ? label_frame(frame) : label_function(frame), ";"));
    }
    return text_intern(stack->str);
}

int command_folded(Output *out, const Request *request)
{
    const Profile *profile = &request->input->file.profile;
    const Array *usage = profile->measures[input_measure(request->input, MEASURE_PEAK)];
    Ranking ranking = ranking_start();

    for (size_t i = 0; i < array_size(usage); i++) {
        const Share *share = ARRAY_AT(Share, usage, i);

        if (share->bytes)
            ranking_add(&ranking, folded_stack(share->context), *share);
    }
    g_autoptr(Array) stacks = ranking_finish(&ranking);
    for (size_t i = 0; i < array_size(stacks); i++)
        print(out, "%s %lld\n", ARRAY_AT(Rank, stacks, i)->label, ARRAY_AT(Rank, stacks, i)->bytes);
    return 0;
}
