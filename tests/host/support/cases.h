/* Test cases. Each runs in a process of its own, since core/ and record/ keep tables for the whole
 * process, and must free all that it is given: the sanitizer looks for leaks at the end. */
#pragma once

#include <glib.h>

#include "core/base/text.h"

/* test_host.py finds these in the source, at the start of a line. */
#define TEST(name)                                                                                 \
    static void name(void);                                                                        \
    __attribute__((constructor)) static void add_##name(void)                                      \
    {                                                                                              \
        case_add(#name, name);                                                                     \
    }                                                                                              \
    static void name(void)
void case_add(const char *name, void (*run)(void));

#define EXPECT(condition) g_assert_true(condition)
#define EXPECT_EQUAL(actual, wanted) g_assert_cmpint((Long)(actual), ==, (Long)(wanted))
#define EXPECT_TEXT(actual, wanted) expect_text(actual, wanted, false, __FILE__, __LINE__)
#define EXPECT_LIKE(actual, pattern) expect_text(actual, pattern, true, __FILE__, __LINE__)
void expect_text(const char *actual, const char *wanted, bool is_pattern, const char *file,
                 int line);

/* Shows that a validity check holds, fails while a field has a wrong value, and holds again. */
#define EXPECT_NOTICED(check, field, wrong)                                                        \
    do {                                                                                           \
        typeof(field) *damaged = &(field);                                                         \
        typeof(field) right = *damaged;                                                            \
        EXPECT(check);                                                                             \
        *damaged = wrong;                                                                          \
        EXPECT(!(check));                                                                          \
        *damaged = right;                                                                          \
    } while (0)

/* Seeded, so that a case does the same every time. */
unsigned random_below(unsigned end);
bool one_in(unsigned times);

/* Each number of bits up to `most_bits` is as likely as any other. */
ULong random_bits(unsigned most_bits);

/* Interned, and of up to `longest` characters of the alphabet. */
const char *random_text(const char *alphabet, unsigned longest);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Array, array_delete)
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Buffer, buffer_destroy)
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(HashTable, hash_destroy)
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Arena, arena_clear)

/* What a function prints to its first argument. Interned. */
#define PRINTED(function, ...)                                                                     \
    ({                                                                                             \
        Buffer printed = buffer_start();                                                           \
        function(&printed.out, __VA_ARGS__);                                                       \
        text_finish(&printed);                                                                     \
    })
