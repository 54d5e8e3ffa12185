#include "report/commands/words.h"

static const Profile *saved_profile(Inquiry *inquiry, bool with_use)
{
    (void)with_use;
    return &words_input(inquiry)->file.profile;
}

static void walk_saved_graph(Inquiry *inquiry, bool needs_pointers, GraphAnswer answer, void *data)
{
    (void)needs_pointers;
    answer(input_graph(words_input(inquiry)), data);
}

static void take_error(const char *message)
{
    fail("%s", message);
}

Inquiry *words_start(FileInquiry *asked, const Request *request, Output *out)
{
    GString *line = g_string_new("");

    for (unsigned i = 0; i < request->word_count; i++)
        g_string_append_printf(line, "%s%s", i ? "\n" : "", request->words[i]);
    asked->line = g_string_free(line, false);
    asked->input = request->input;
    asked->file = (Respondent){.profile = saved_profile,
                               .walk = walk_saved_graph,
                               .take_error = take_error,
                               .rows = options_most_lines()};
    asked->inquiry = (Inquiry){&asked->file, out, text_trim(asked->line), .separators = "\n"};
    return &asked->inquiry;
}
