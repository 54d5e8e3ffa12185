/* A tool has no C library, but Valgrind has its own of each function that core/base/platform.h
 * lists. The core already gives memcpy, memmove and memset their usual names. */
#include "core/base/platform.h"
#include "valgrind/platform/valgrind_api.h"

#define FORWARD(type, name, parameters, ...)                                                       \
    type name parameters                                                                           \
    {                                                                                              \
        return VG_(name)(__VA_ARGS__);                                                             \
    }

FORWARD(int, memcmp, (const void *one, const void *other, size_t count), one, other, count)
FORWARD(int, strcasecmp, (const char *one, const char *other), one, other)
FORWARD(char *, strchr, (const char *text, int wanted), text, (HChar)wanted)
FORWARD(int, strcmp, (const char *one, const char *other), one, other)
FORWARD(size_t, strcspn, (const char *text, const char *stops), text, stops)
FORWARD(size_t, strlen, (const char *text), text)
FORWARD(int, strncasecmp, (const char *one, const char *other, size_t most), one, other, most)
FORWARD(int, strncmp, (const char *one, const char *other, size_t most), one, other, most)
FORWARD(char *, strpbrk, (const char *text, const char *wanted), text, wanted)
FORWARD(char *, strrchr, (const char *text, int wanted), text, (HChar)wanted)
FORWARD(size_t, strspn, (const char *text, const char *taken), text, taken)
FORWARD(char *, strstr, (const char *text, const char *wanted), text, wanted)
