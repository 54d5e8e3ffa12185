/* The one table of commands, with their help and their abbreviations. */
#pragma once

#include "core/questions/inquiry.h"

/* Answers a line, which is help if it is empty. The inquiry needs no `rest`. Gives whether that
 * succeeded. */
bool commands_answer(Inquiry *inquiry, const char *line);

/* The common command that a word names or abbreviates, or NULL. */
const char *commands_full_name(const char *word);
