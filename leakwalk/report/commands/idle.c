/* What is held and not used. */
#include "core/answers/idle_text.h"
#include "core/questions/answers.h"
#include "report/commands/graph_json.h"
#include "report/commands/words.h"

static void set_sizes(json_object *line, const UseSum *use)
{
    json_object *sizes = json_add_array(line, "sizes");

    for (unsigned class = 0; class < SIZE_CLASSES; class ++) {
        if (!use->sizes[class].blocks)
            continue;
        json_object *row = json_append_object(sizes);
        json_set_number(row, "smallest", (Long)use->sizes[class].range.smallest);
        json_set_number(row, "largest", (Long)use->sizes[class].range.largest);
        json_set_number(row, "blocks", (Long)use->sizes[class].blocks);
    }
}

static void set_times(json_object *line, const char *key, const ULong *blocks)
{
    json_object *times = json_add_array(line, key);

    for (unsigned class = 0; class < LIFETIME_CLASSES; class ++) {
        if (!blocks[class])
            continue;
        json_object *row = json_append_object(times);
        json_object_object_add(row, "at_least",
                               json_object_new_uint64(lifetime_class_start(class)));
        json_set_number(row, "blocks", (Long)blocks[class]);
    }
}

static void set_line(json_object *object, const IdleAnswer *answer, const IdleLine *line,
                     UseKind kind)
{
    json_set_text(object, "line", line->label);
    json_set_share(object, line->unused);
    json_set_chains(object, line->chains);
    json_set_share(json_add_object(object, "on_other_chains"), line->on_other_chains);
    json_set_share(json_add_object(object, "freed_late"), idle_freed(answer, line, kind));
    if (kind < USE_IDLE)
        json_set_share(json_add_object(object, "freed_soon"), line->use.freed_unused[kind]);
    set_sizes(object, &line->use);
    set_times(object, "lifetimes", line->use.lifetimes);
    set_times(object, "ages", line->use.ages);
}

static void print_as_json(Output *out, const IdleAnswer *answer, TimeUnit unit)
{
    static const char *const keys[UNUSED_KINDS] = {"never_touched", "never_read", "idle"};
    g_autoptr(json_object) whole = json_object_new_object();

    json_set_text(whole, "time_unit", time_unit_names[unit]);
    json_set_text(whole, "since", answer->question.moment);
    for (unsigned kind = 0; kind < UNUSED_KINDS; kind++) {
        const IdleRanking *ranking = &answer->rankings[kind];
        json_object *object = json_add_object(whole, keys[kind]);

        json_set_share(object, ranking->total);
        json_object *lines = json_add_array(object, "lines");
        for (size_t i = 0; i < array_size(ranking->lines); i++)
            set_line(json_append_object(lines), answer, ARRAY_AT(IdleLine, ranking->lines, i),
                     kind);
    }
    json_print(out, whole);
}

static Epoch epoch_of_earlier_file(const Request *request)
{
    const Profile *earlier = &request->earlier->file.profile;
    const Profile *later = &request->input->file.profile;

    if (!profiles_are_of_one_run(earlier, later) || earlier->next_epoch >= later->next_epoch)
        fail("%s is not from earlier in the same process as %s", request->earlier->name,
             request->input->name);
    return earlier->next_epoch;
}

/* Reads "[MARK] [N]". Unlike the monitor's, with no MARK it is not about the latest. */
static IdleQuestion read_question(const Request *request)
{
    const char *name = request->word_count ? request->words[0] : NULL;
    const MarkNote *mark = name ? profile_find_mark(&request->input->file.profile, name) : NULL;
    g_auto(FileInquiry) asked;
    Inquiry *inquiry = words_start(&asked, request, NULL);
    unsigned lines;

    if (name && !mark && !is_digit(*name))
        fail("%s has no mark called %s", request->input->name, name);
    if (mark && request->earlier)
        fail("give a mark or --since, and not both");
    if (mark)
        inquiry_word(inquiry);
    inquiry_rows(inquiry, 0, &lines);

    IdleQuestion question = idle_question(lines, mark);
    if (request->earlier) {
        question.since = epoch_of_earlier_file(request);
        question.moment = text_format("%s was written", text_escaped(request->earlier->name, ""));
    }
    return question;
}

int command_idle(Output *out, const Request *request)
{
    Input *input = request->input;
    const Profile *profile = &input->file.profile;

    if (!profile->use.groups)
        fail("%s does not say how blocks were used. That needs a run with --track=use.",
             input->name);
    IdleQuestion question = read_question(request);
    IdleAnswer answer = question.since ? idle_in_graph(input_graph(input), &profile->use, question)
                                       : idle_in_run(&profile->use, question);

    if (!question.since && input->file.graph_data)
        idle_find_chains(&answer, input_graph(input));
    if (report_options.as_json)
        print_as_json(out, &answer, profile->run.time_unit);
    else
        idle_print(out, &answer, profile->run.time_unit);
    return 0;
}
