/* The kinds of value that options take. Each parser refuses a bad one, and says what is valid. */
#pragma once

#include "core/base/types.h"

/* The index of the value among `choices`, which ends with NULL. */
unsigned parse_choice(const char *argument, const char *value, const char *const *choices);

/* As text_to_set. */
unsigned parse_set(const char *argument, const char *value, const char *names);

int parse_count(const char *argument, const char *value, ULong least, ULong most);
ULong parse_size(const char *argument, const char *value);
double parse_percentage(const char *argument, const char *value);
unsigned parse_milliseconds(const char *argument, const char *seconds);
Addr parse_mask(const char *argument, const char *value);
int parse_signal(const char *argument, const char *value);

/* A text file that an option names, read by lines. It may have any line ends, byte order marks,
 * blank lines and comments. */
typedef struct {
    const char *argument, *path;
    char *text, *unread;
    unsigned line_number; /* Of the latest line. */
} TypedFile;

TypedFile typed_file_open(const char *argument, const char *path, unsigned most_mib);

/* The next line that is neither blank nor all a comment, trimmed. At the end it gives NULL, and
 * frees the text. */
char *typed_file_next(TypedFile *file);

/* Refuses the option, naming the latest line, unless `problem` is NULL. */
void typed_file_check(const TypedFile *file, const char *problem);

/* Takes a line that is not empty, trimmed and without its comment. Gives NULL, or what is wrong. */
typedef const char *(*LineTaker)(char *line);

/* A file that users type, with one entry to a line. */
void parse_lines_file(const char *argument, const char *path, LineTaker take);

/* Both change the text in place. */
char *without_comment(char *line);
char *without_quotes(char *text);
