/* The words that some commands take beside their file, as a question of the monitor's. */
#pragma once

#include "core/questions/inquiry.h"
#include "report/commands/commands.h"

/* It points into itself, so it must not be copied. Any error in it ends the program. */
typedef struct {
    Inquiry inquiry;
    Respondent file;
    Input *input;
    char *line;
} FileInquiry;

/* Each of the request's words is one of the inquiry's, even if it has spaces. A listing has the
 * rows of --lines. */
Inquiry *words_start(FileInquiry *asked, const Request *request, Output *out);

static inline void words_finish(FileInquiry *asked)
{
    g_free(asked->line);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(FileInquiry, words_finish)

static inline Input *words_input(Inquiry *inquiry)
{
    return ((FileInquiry *)inquiry)->input;
}
