/* What `leakwalk --ask` gets from either recorder: the answer's text, the content of a file that
 * the question asks for, and whether it succeeded. The asker writes that file, so a recorder never
 * opens a name that somebody else has chosen.
 *
 * A reply is text, in which the byte 1 and a letter stand for something else. It has no NUL, which
 * vgdb could not carry, and what Valgrind itself prints meanwhile becomes part of the text. */
#pragma once

#include "core/questions/inquiry.h"

/* Before a monitor command, it asks the tool for such a reply. */
#define REPLY_COMMAND "leakwalk.reply "

/* Twice as many hexadecimal digits fit one of vgdb's packets. */
enum { MOST_QUESTION_BYTES = 8000 };

/* As live_answer. */
void reply_answer(const char *line, Output *out, const Command *own);

/* Ends a reply with an error. After the end of one, it has no effect. */
void reply_fail(Output *out, const char *message);

typedef enum { REPLY_UNFINISHED, REPLY_SUCCEEDED, REPLY_FAILED } ReplyState;

typedef struct {
    Output *text;
    Output *file; /* NULL drops the content. */
    ReplyState state;
    bool has_file, is_in_file, is_in_escape;
} ReplyReader;

/* Takes the next bytes, which can be anything. The text is not made safe for a terminal. */
void reply_read(ReplyReader *reader, const char *bytes, size_t count);
