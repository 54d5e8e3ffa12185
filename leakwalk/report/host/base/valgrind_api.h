/* leakwalk-report shares the tool's code for rules, views and formats. This header comes first on
 * its include path, and gives that code the little of Valgrind that it uses, on libc and GLib. */
#pragma once

#include <glib.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

typedef char HChar;
typedef unsigned char UChar, Bool;
typedef int Int;
typedef unsigned UInt;
typedef long Word;
typedef unsigned long UWord, SizeT, Addr;
typedef long long Long;
typedef unsigned long long ULong;
enum { False, True };

typedef UInt DiEpoch;
typedef struct DebugInfo DebugInfo;

#define VG_(name) host_##name
#define COUNT_OF G_N_ELEMENTS
#define LIKELY G_LIKELY
#define PRINTF_CHECK G_GNUC_PRINTF

#define host_clo_show_below_main False
#define host_clo_xtree_compress_strings True
extern Int host_clo_backtrace_size;

#define host_malloc(name, size) ((void)(name), g_malloc(size))
#define host_calloc(name, count, size) ((void)(name), g_malloc0_n(count, size))
#define host_realloc(name, old, size) g_realloc(old, size)
#define host_strdup(name, text) g_strdup(text)
#define host_free g_free
#define ask_for_huge_pages(start, bytes) ((void)0)

#define host_isdigit g_ascii_isdigit
#define host_isspace g_ascii_isspace
#define host_tolower g_ascii_tolower
#define host_memcpy memcpy
#define host_memset memset
#define host_snprintf g_snprintf
#define host_strcasecmp g_ascii_strcasecmp
#define host_strncasecmp g_ascii_strncasecmp
#define host_strchr strchr
#define host_strrchr strrchr
#define host_strcmp strcmp
#define host_strncmp strncmp
#define host_strcspn strcspn
#define host_strspn strspn
#define host_strlen strlen
#define host_strpbrk strpbrk
#define host_strstr strstr
#define host_strtoull10(text, end) strtoull(text, end, 10)

#define host_umsg g_printerr
void host_vcbprintf(void (*put)(HChar, void *), void *data, const HChar *format, va_list arguments)
    PRINTF_CHECK(3, 0);

typedef GStringChunk DedupPoolAlloc;
#define host_newDedupPA(size, ...) g_string_chunk_new(size)
#define host_allocEltDedupPA(pool, size, text) g_string_chunk_insert_const(pool, text)

typedef GArray XArray;
typedef GCompareFunc XACmpFn_t;
#define host_newXA(allocate, name, release, size) g_array_new(False, False, size)
#define host_deleteXA g_array_unref
#define host_addBytesToXA g_array_append_vals
#define host_removeIndexXA g_array_remove_index
#define host_sizeXA(array) ((Word)(array)->len)
#define host_dropTailXA(array, count) g_array_set_size(array, (array)->len - (count))
#define array_sort g_array_sort
Word host_addToXA(XArray *array, const void *element);
void *host_indexXA(const XArray *array, Word index);
void host_xaprintf(XArray *characters, const HChar *format, ...) PRINTF_CHECK(2, 3);

typedef struct VgHashNode {
    struct VgHashNode *next;
    UWord key;
} VgHashNode;
typedef struct VgHashTable VgHashTable;
VgHashTable *host_HT_construct(const HChar *name);
void host_HT_destruct(VgHashTable *table, void (*release)(void *));
void host_HT_add_node(VgHashTable *table, void *node);
UInt host_HT_count_nodes(const VgHashTable *table);
void *host_HT_lookup(const VgHashTable *table, UWord key);
void *host_HT_gen_lookup(const VgHashTable *table, const void *wanted,
                         Word (*differ)(const void *, const void *));
void host_HT_ResetIter(VgHashTable *table);
void *host_HT_Next(VgHashTable *table);
