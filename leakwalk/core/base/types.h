/* The types and small macros that all of leakwalk uses. */
#pragma once

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* An address in the profiled program. */
typedef unsigned long Addr;

/* Unlike int64_t, these take one printf format on every target. */
typedef long long Long;
typedef unsigned long long ULong;

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))
#define THREE_WAY(a, b) (((a) > (b)) - ((a) < (b)))
#define PRINTF_LIKE(text, first) __attribute__((format(printf, text, first)))

/* `unit` is a power of two. */
#define ROUND_DOWN(value, unit) ((Addr)(value) & ~((Addr)(unit)-1))
#define ROUND_UP(value, unit) ROUND_DOWN((Addr)(value) + (unit)-1, unit)
#define IS_WORD_ALIGNED(address) ((Addr)(address) % sizeof(Addr) == 0)

/* GLib has the first two as well, and Valgrind the others. */
#ifndef MIN
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#endif
#ifndef LIKELY
#define LIKELY(x) __builtin_expect(!!(x), 1)
#define UNLIKELY(x) __builtin_expect(!!(x), 0)
#endif
