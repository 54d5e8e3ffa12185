/* All that core/ needs from the program that it is linked into, which is called its host. The
 * Valgrind tool is one host, and leakwalk-report another.
 *
 * A host also has these of the C library's functions: memcmp, memcpy, memmove, memset, strcasecmp,
 * strchr, strcmp, strcspn, strlen, strncasecmp, strncmp, strpbrk, strrchr, strspn and strstr.
 *
 * core/ has no locks. A host with threads calls it from one at a time. */
#pragma once

#include "core/base/types.h"

#include <string.h>
#include <strings.h>

struct Array;
struct CodeObject;
struct Output;

/* Lasting memory, as realloc and free give and take it. If there is none, the host ends. */
void *platform_resize(void *memory, size_t bytes);
void platform_release(void *memory);

/* Zeroed memory for an arena. NULL if there is none to spare. */
void *platform_map(size_t bytes);
void platform_unmap(void *memory, size_t bytes);

/* Gives up the walk that is in progress. The reason completes "the walk stopped because ...". */
__attribute__((noreturn)) void platform_abandon_walk(const char *reason);

/* Called every so often during a long walk, which the host may then abandon. */
void platform_walk_goes_on(void);

/* From any fixed moment. It may wrap. */
unsigned platform_milliseconds(void);

/* As vprintf, without the ' flag: text_number groups digits. */
void platform_print(struct Output *out, const char *format, va_list arguments) PRINTF_LIKE(2, 0);

/* Where warnings go. */
struct Output *platform_log(void);

/* leakwalk itself has a fault. */
__attribute__((noreturn)) void platform_fail_check(const char *condition, const char *file,
                                                   int line);
#define CHECK(condition)                                                                           \
    (LIKELY(condition) ? (void)0 : platform_fail_check(#condition, __FILE__, __LINE__))

/* The user has given a bad option. The reason is whole sentences. */
__attribute__((noreturn)) void platform_refuse_option(const char *argument, const char *reason);

/* Reads up to `size` bytes of the file that an option names, or refuses the option. */
size_t platform_read_option_file(const char *argument, const char *path, char *buffer, size_t size);

/* An Array of SourceFrame, which the caller deletes: those inlined at an address, innermost first,
 * and then their caller, which is there even if nothing is known of it. Only their names, files and
 * lines are filled in. The object can be NULL. */
struct Array *platform_frames_at(const struct CodeObject *object, Addr address);

/* `visit` gives false to stop. The name is as the linker has it. */
typedef bool (*FunctionVisitor)(const char *name, Addr entry, void *data);
void platform_each_function(const struct CodeObject *object, FunctionVisitor visit, void *data);

/* Interned. A name that is not mangled stays as it is. */
const char *platform_demangle(const char *name);
