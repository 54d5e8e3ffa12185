#include "report/html/finding_data.h"

#include "core/blame/labels.h"
#include "core/blame/symbols.h"
#include "core/verdict/finding_text.h"
#include "report/commands/verdict_json.h"

/* The page makes a link of each place in a sentence. Some are known only as text, from an earlier
 * walk, so they are all sought in the text. */
static void add_places_named(FrameTable *frames, const Profile *profile, const char *text)
{
    for (unsigned id = profile->calls.first; *text && id < profile->calls.end; id++) {
        for (SourceFrame *const *frame = symbols_of_call(call_by_id(id)); *frame; frame++) {
            if ((*frame)->file && strstr(text, label_frame(*frame)))
                place_number(frames, *frame);
        }
    }
}

static void add_story(json_object *row, ClueTable *clues, const Finding *finding)
{
    FrameTable *frames = clues->frames;
    bool has_line = finding->line && !finding->is_rest;

    json_set_number(row, "amount", finding->amount.bytes);
    json_set_number(row, "site", has_line ? site_of_context(frames, finding->amount.context) : 0);
    json_set_number(row, "place", finding->place ? place_number(frames, finding->place) : 0);
    json_set_number(row, "allocation",
                    finding->place ? place_number(frames, view_frame(finding->headline)) : 0);
    json_set_text(row, "storedIn", finding->stored_in);
    clue_table_set(clues, row, finding->clues, finding_clues_told(finding));
}

void finding_data_add(json_object *run, ClueTable *clues, Input *input)
{
    Verdict verdict = input_verdict(input);
    g_auto(Buffer) text = buffer_start();

    json_set_verdict(run, &verdict);
    for (size_t i = 0; i < array_size(verdict.findings); i++) {
        const Finding *finding = ARRAY_AT(Finding, verdict.findings, i);

        add_story(json_object_array_get_idx(json_object_object_get(run, "findings"), i), clues,
                  finding);
        print(&text.out, "%s\n", finding->sentence);
        for (size_t line = 0; line < array_size(finding->details); line++)
            print(&text.out, "%s\n", *ARRAY_AT(char *, finding->details, line));
    }
    add_places_named(clues->frames, &input->file.profile, buffer_text(&text));
    verdict_destroy(&verdict);
}
