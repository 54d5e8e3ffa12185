/* What grew and what shrank, by line or by holder. */
#include "report/commands/changes.h"
#include "report/commands/commands.h"
#include "report/host/json.h"

typedef struct {
    const Request *request;
    const char *measure;
    Resource resource;
    Long before, after;
    const Array *ranks;
} Difference;

static bool total_is_above_limit(const Difference *difference)
{
    return report_options.most_growth != NOT_GIVEN &&
           difference->after - difference->before > report_options.most_growth;
}

/* They are the first of the ranks. */
static size_t lines_above_limit(const Difference *difference)
{
    size_t count = 0;

    while (report_options.most_line_growth != NOT_GIVEN && count < array_size(difference->ranks) &&
           ARRAY_AT(Rank, difference->ranks, count)->bytes > report_options.most_line_growth)
        count++;
    return count;
}

static bool is_above_limit(const Difference *difference)
{
    return total_is_above_limit(difference) || lines_above_limit(difference);
}

/* A snapshot has bytes only. */
static bool knows_blocks(const Request *request)
{
    return !request->earlier->is_at_snapshot && !request->input->is_at_snapshot;
}

/* The largest of those that grew or of those that shrank, and then the next. NULL after the last.
 */
static const Rank *change_at(const Array *ranks, bool grew, size_t index)
{
    if (index >= MIN(array_size(ranks), options_most_lines()))
        return NULL;
    const Rank *rank = ARRAY_AT(Rank, ranks, grew ? index : array_size(ranks) - 1 - index);
    return (grew ? rank->bytes > 0 : rank->bytes < 0) ? rank : NULL;
}

#define with_sign(number) text_brief("%s%s", (number) < 0 ? "" : "+", text_number(number))

static void list_changes(Output *out, const Difference *difference, bool grew)
{
    const ResourceNames *names = &resource_names[difference->resource];
    const Rank *rank;

    for (size_t i = 0; (rank = change_at(difference->ranks, grew, i)); i++) {
        BriefText blocks = brief_format(" in %s %s%s", with_sign(rank->blocks), names->item,
                                        plural(llabs(rank->blocks)));

        if (i == 0)
            print(out, grew ? "Grew:\n" : "Shrank:\n");
        if (report_options.by_holder)
            print(out, "  %s retains %s B %s,%s\n", rank->label, text_number(llabs(rank->bytes)),
                  grew ? "more" : "less", blocks.text);
        else
            print(out, "%14s %s%s from %s\n", with_sign(rank->bytes),
                  text_unit(difference->resource, rank->bytes),
                  names->has_bytes && knows_blocks(difference->request) ? blocks.text : "",
                  rank->label);
    }
}

static BriefText with_unit(const Difference *difference, Long number)
{
    return brief_format("%s %s", text_number(number), text_unit(difference->resource, number));
}

static void print_as_text(Output *out, const Difference *difference)
{
    Long change = difference->after - difference->before;

    print(out, "%s%s (%s): from %s in %s to %s in %s\n", change < 0 ? "" : "+",
          with_unit(difference, change).text, difference->measure,
          with_unit(difference, difference->before).text,
          text_escaped(difference->request->earlier->name, ""),
          with_unit(difference, difference->after).text,
          text_escaped(difference->request->input->name, ""));
    list_changes(out, difference, true);
    list_changes(out, difference, false);
    if (total_is_above_limit(difference))
        print(out, "That is above the limit of %s.\n",
              with_unit(difference, report_options.most_growth).text);
    for (size_t i = 0; i < MIN(lines_above_limit(difference), options_most_lines()); i++)
        print(out, "%s grew by more than the limit of %s.\n",
              ARRAY_AT(Rank, difference->ranks, i)->label,
              with_unit(difference, report_options.most_line_growth).text);
}

static void set_changes(json_object *answer, const Difference *difference, bool grew)
{
    json_object *rows = json_add_array(answer, grew ? "grew" : "shrank");
    const Rank *rank;

    for (size_t i = 0; (rank = change_at(difference->ranks, grew, i)); i++) {
        json_object *row = json_append_object(rows);

        json_set_text(row, report_options.by_holder ? "holder" : "line", rank->label);
        if (knows_blocks(difference->request))
            json_set_amount(row, difference->resource, (Share){0, rank->bytes, rank->blocks});
        else
            json_set_number(row, "bytes", rank->bytes);
    }
}

static void print_as_json(Output *out, const Difference *difference)
{
    g_autoptr(json_object) answer = json_object_new_object();
    const ResourceNames *names = &resource_names[difference->resource];
    const char *unit = names->has_bytes ? "byte" : names->item;

    json_set_text(answer, "measure", difference->measure);
    json_set_number(answer, text_format("%ss_before", unit), difference->before);
    json_set_number(answer, text_format("%ss_after", unit), difference->after);
    json_set_flag(answer, "is_above_limit", is_above_limit(difference));
    set_changes(answer, difference, true);
    set_changes(answer, difference, false);
    json_print(out, answer);
}

int command_diff(Output *out, const Request *request)
{
    Input *earlier = request->earlier;
    Input *later = request->input;
    Difference difference = {.request = request};
    g_autoptr(Array) ranks = NULL;

    if (report_options.by_holder) {
        if (report_options.measure != NOT_GIVEN)
            fail("--by=holder compares the two graphs, and takes no --measure");
        ranks = holder_changes(earlier, later, &difference.before, &difference.after);
        difference.measure = "in the graph";
    } else {
        Measure measure = input_measure(earlier, MEASURE_LIVE);

        ranks = line_changes(earlier, later, input_measure(later, measure));
        difference.measure = measure_names(measure).name;
        difference.resource = measure_resource(measure);
        difference.before = usage_total(earlier->file.profile.measures[measure]).bytes;
        difference.after = usage_total(later->file.profile.measures[measure]).bytes;
    }
    difference.ranks = ranks;
    (report_options.as_json ? print_as_json : print_as_text)(out, &difference);
    return is_above_limit(&difference) ? EXIT_FOUND : 0;
}
