/* What holds the blocks of the largest lines, of a function, at an address or picked at random. */
#include "core/answers/chain_text.h"
#include "core/graph/sums.h"
#include "core/questions/answers.h"
#include "report/commands/graph_json.h"
#include "report/commands/words.h"

/* New blocks can be told from old ones only if one process wrote both files. */
static void keep_to_growth(Question *question, const Input *earlier, Input *later)
{
    const Array *before = earlier->file.profile.measures[MEASURE_LIVE];
    Array *growth = graph_usage(input_graph(later));
    Epoch later_epoch = later->file.profile.next_epoch;

    if (question->subject != ABOUT_LINES && question->subject != ABOUT_FUNCTION)
        fail("--since goes with the largest lines or with a function");
    for (size_t i = 0; i < array_size(before); i++) {
        const Share *share = ARRAY_AT(Share, before, i);

        usage_add(growth, share->context, -share->bytes, -share->blocks);
    }
    question->growth = growth;
    if (profiles_are_of_one_run(&earlier->file.profile, &later->file.profile))
        question->since = earlier->file.profile.next_epoch;
    else
        print(platform_log(),
              "leakwalk-report: %s is not from earlier in the same process, so its "
              "old blocks cannot be told from new ones. Each line that grew is explained whole.\n",
              text_escaped(earlier->name, ""));
    if (later_epoch && question->since > later_epoch)
        fail("%s was written after %s; give --since the earlier file", earlier->name, later->name);
}

static void print_as_json(Output *out, const WalkNote *walk, const Array *explanations)
{
    g_autoptr(json_object) answer = json_object_new_object();

    json_set_text(answer, "moment", walk->moment);
    json_set_number(answer, "heap_bytes", (Long)walk->heap_bytes);
    json_object *array = json_add_array(answer, "explanations");
    for (size_t i = 0; i < array_size(explanations); i++) {
        const Explanation *explanation = ARRAY_AT(Explanation, explanations, i);
        json_object *one = json_append_object(array);

        json_set_chains(one, explanation->chains);
        json_set_share(json_add_object(one, "on_other_chains"), explanation->rest);
        json_set_cycles(one, explanation->cycles);
    }
    json_print(out, answer);
}

static void print_saved_chains(Output *out, const Input *input)
{
    const ProfileFile *file = &input->file;
    const Array *chains = input_chains(input);
    g_autoptr(Array) explanations = NEW_ARRAY(Explanation);

    if (report_options.as_json) {
        array_add(explanations, &(Explanation){.chains = chains});
        print_as_json(out, &file->profile.walk, explanations);
        return;
    }
    chains_print_heading(out, &file->profile.walk);
    for (size_t i = 0; i < array_size(chains); i++)
        chain_print(out, ARRAY_AT(Chain, chains, i), NULL);
}

int command_why(Output *out, const Request *request)
{
    Input *input = request->input;
    g_auto(FileInquiry) asked;
    Inquiry *inquiry = words_start(&asked, request, out);
    Question question;

    why_read(inquiry, &question);
    if (question.subject == ABOUT_FUNCTION && request->word_count > 1)
        fail("'%s' is one word too many; this command takes one profile file, at the end",
             request->words[1]);
    if (input->file.chains && !request->word_count && !request->earlier) {
        print_saved_chains(out, input);
        return 0;
    }
    const Graph *graph = input_graph(input);
    if (request->earlier)
        keep_to_growth(&question, request->earlier, input);
    if (report_options.as_json) {
        print_as_json(out, &input->file.profile.walk, why_answer(graph, &question));
    } else {
        chains_print_heading(out, &input->file.profile.walk);
        why_print(out, graph, &question);
    }
    return 0;
}
