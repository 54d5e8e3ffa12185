/* The kinds of value that both recorders' options take. Each parser refuses a bad one. */
#pragma once

#include "core/base/types.h"

/* Digits with an optional point, up to `most` whole units. Further decimals are dropped. */
bool text_to_thousandths(const char *text, unsigned most, ULong *thousandths);

unsigned parse_milliseconds(const char *argument, const char *seconds);
Addr parse_mask(const char *argument, const char *value);
int parse_signal(const char *argument, const char *value);

/* An output's name can hold %p for the process, %n for a count, %q{VARIABLE} and %%. */
typedef const char *(*VariableFinder)(const char *name);

/* NULL, or what is wrong with it. */
const char *file_name_problem(const char *pattern, VariableFinder find);

/* The first fills in all but the process, which the second does. Both give interned text. */
const char *file_name_fill(const char *pattern, VariableFinder find);
const char *file_name_for_process(const char *filled, int process);
