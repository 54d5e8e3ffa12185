/* The private side of Valgrind's reader of debug info. It reads a file through an *image*, which
 * has the compressed sections expanded, and ends the process if it is asked for bytes past the end.
 */
#pragma once

#include "valgrind/platform/valgrind_api.h"

typedef struct DiImage DiImage;

/* A section, or a part of one. */
typedef struct {
    DiImage *image;
    ULong start, size;
} DiSlice;

Bool ML_(img_valid)(const DiImage *image, ULong offset, SizeT size);
UChar ML_(img_get_UChar)(DiImage *image, ULong offset);
UInt ML_(img_get_UInt)(DiImage *image, ULong offset);

/* Declares `name`, which the link puts in the place of one of the core's functions, and
 * `real_name`, which is that function. tool.am lists them. */
#define WRAPS(symbol, result, name, ...)                                                           \
    result real_##name(__VA_ARGS__) __asm__("__real_" symbol);                                     \
    result name(__VA_ARGS__) __asm__("__wrap_" symbol)
