/* Strings. */
#pragma once

#include "base/containers.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

/* One lasting copy of each distinct string, so that equal strings have equal addresses. */
const HChar *text_intern(const HChar *text);
const HChar *text_intern_part(const HChar *start, SizeT length);
const HChar *text_format(const HChar *format, ...) PRINTF_CHECK(1, 2);

/* Interned, with control characters and those in `also` written as \xNN. Text from the profiled
 * program passes through this on its way to any file or terminal. */
const HChar *text_escaped(const HChar *text, const HChar *also);

/* The same, and every byte above ASCII too, since XML refuses text that is not valid UTF-8. */
const HChar *text_as_ascii(const HChar *text);

const HChar *text_hexadecimal(const UChar *bytes, SizeT count);

/* With commas between the thousands. Commands print new numbers without end, so this is not
 * interned, and lasts only to the end of its statement. */
#define text_number(number) (number_with_commas(number).text)
typedef struct {
    HChar text[28];
} NumberText;
NumberText number_with_commas(Long number);

void text_append(XArray *characters, const HChar *format, va_list arguments) PRINTF_CHECK(2, 0);

/* Interns what an array of HChar holds, and deletes the array. */
const HChar *text_finish(XArray *characters);

/* Cuts spaces, tabs and line ends from both ends, in place. */
HChar *text_trim(HChar *text);

Bool text_starts_with(const HChar *text, const HChar *prefix);
const HChar *text_file_name(const HChar *path);

/* In a pattern, * and ? are wildcards. `patterns` ends with NULL. */
Bool text_matches(const HChar *text, const HChar *pattern);
Bool text_matches_any(const HChar *text, const HChar *const *patterns);

/* Accepts only decimal digits, and no value above `most`. */
Bool text_to_number(const HChar *text, ULong most, ULong *number);

/* A positive number of bytes, with an optional K, M or G (powers of 1024) and B or iB. */
Bool text_to_size(const HChar *text, ULong *bytes);

/* VG_(umsg), VG_(gdb_printf) or the like. */
typedef UInt (*Printer)(const HChar *format, ...) PRINTF_CHECK(1, 2);

static inline const HChar *plural(ULong count)
{
    return count == 1 ? "" : "s";
}
