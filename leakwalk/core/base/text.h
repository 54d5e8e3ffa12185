/* Strings. */
#pragma once

#include "core/base/containers.h"
#include "core/base/output.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

/* One lasting copy of each distinct string, so that equal strings have equal addresses. */
const char *text_intern(const char *text);
const char *text_intern_part(const char *start, size_t length);
const char *text_format(const char *format, ...) PRINTF_LIKE(1, 2);

/* Interns what a buffer holds, and destroys the buffer. */
const char *text_finish(Buffer *buffer);

/* Interned, with control characters, C1 included, and those in `also` written as \xNN. Text from
 * the profiled program passes through this on its way to any file or terminal. */
const char *text_escaped(const char *text, const char *also);

/* The same, and every byte above ASCII too, since XML refuses text that is not valid UTF-8. */
const char *text_as_ascii(const char *text);

const char *text_hexadecimal(const uint8_t *bytes, size_t count);

/* Commands print new numbers without end, so text that holds one must not be interned, or a script
 * that polls a program would make the tool grow. These two last only to the end of their statement,
 * and are cut to fit. The second puts commas between the thousands. */
#define text_brief(...) (brief_format(__VA_ARGS__).text)
#define text_number(number) (brief_number(number).text)
typedef struct {
    char text[128];
} BriefText;
BriefText brief_format(const char *format, ...) PRINTF_LIKE(1, 2);
BriefText brief_number(Long number);

/* For prose: "24 B", "200 KB" or "13.5 MB", in powers of 1000. It lasts as long. */
#define text_rounded(bytes) (brief_rounded(bytes).text)
BriefText brief_rounded(Long bytes);

/* Not interned, so that they can be changed. Free them with platform_release. The last destroys the
 * buffer. */
char *text_copy(const char *text);
char *text_new(const char *format, ...) PRINTF_LIKE(1, 2);
char *text_take(Buffer *buffer);

/* Cuts spaces, tabs and line ends from both ends, in place. */
char *text_trim(char *text);

bool text_starts_with(const char *text, const char *prefix);
const char *text_file_name(const char *path);

/* In a pattern, * and ? are wildcards. `patterns` ends with NULL. */
bool text_matches(const char *text, const char *pattern);
bool text_matches_any(const char *text, const char *const *patterns);

/* Accepts only decimal digits, and no value above `most`. */
bool text_to_number(const char *text, ULong most, ULong *number);

/* The same, or hexadecimal digits after 0x. */
bool text_to_integer(const char *text, ULong most, ULong *number);

/* A positive number of bytes, with an optional K, M or G (powers of 1024) and B or iB. */
bool text_to_size(const char *text, ULong *bytes);

/* The index of a word among `choices`, which ends with NULL. -1 if it is not there. */
int text_index_among(const char *word, const char *const *choices);

/* A bit for each of the comma-separated `names` that the text lists. Also takes all and none. */
bool text_to_set(const char *text, const char *names, unsigned *set);

/* These three are of ASCII, whatever the locale. */
static inline bool is_space(char character)
{
    return character == ' ' || (character >= '\t' && character <= '\r');
}

static inline bool is_digit(char character)
{
    return character >= '0' && character <= '9';
}

static inline char to_lower(char character)
{
    return (char)(character >= 'A' && character <= 'Z' ? character - 'A' + 'a' : character);
}

static inline const char *plural(ULong count)
{
    return count == 1 ? "" : "s";
}
