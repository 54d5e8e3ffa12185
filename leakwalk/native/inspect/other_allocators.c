#include "native/inspect/other_allocators.h"

#include "core/base/text.h"
#include "native/observer/reading/objects.h"

typedef struct {
    const char *name;
    const char *function; /* That it defines, */
    const char *section;  /* or a section that its file has. */
    const char *instead;
} OtherAllocator;

static const char to_record[] = "Record it with leakwalk --native";

static const OtherAllocator others[] = {
    {"tcmalloc", "tc_malloc", NULL, to_record},
    {"tcmalloc", "TCMallocInternalMalloc", NULL, to_record},
    {"mimalloc", "mi_malloc", NULL, to_record},
    {"oneTBB's allocator", "__TBB_malloc_proxy", NULL, to_record},
    {"a sanitizer's allocator", "__sanitizer_get_allocated_size", NULL,
     "Build it without the sanitizer"},
    {"musl's malloc", "__dls3", NULL, "Run it under leakwalk, without --native"},
    {"the Boehm collector", "GC_malloc", NULL, "Run it under leakwalk, without --native"},
    {"Go's heap", NULL, ".gopclntab", "Use go tool pprof"},
    {"a JVM's heap", "JNI_CreateJavaVM", NULL, "Use jcmd PID GC.heap_dump"},
};

static bool is_loaded(const OtherAllocator *other)
{
    for (unsigned id = 0; other->section && id < all_objects.count; id++) {
        if (elf_has_section(&file_of(object_by_id(id))->file, other->section))
            return true;
    }
    return other->function && objects_define(other->function);
}

static const char *why_none(const Subject *subject)
{
    if (subject->missing_bytes)
        return text_format("it is cut short by %s, and the rest has no heap that can be read",
                           text_rounded(subject->missing_bytes));
    return text_format(
        "it has no heap of glibc's from 2.28 on, of jemalloc 5 or of pymalloc. If it "
        "has another allocator, run it under leakwalk");
}

/* A library that defines malloc may come after libc, which then serves it. */
void other_allocators_check(const Subject *subject, const Heaps *heaps, Array *caveats)
{
    for (const OtherAllocator *other = others; other < others + COUNT_OF(others); other++) {
        if (!is_loaded(other))
            continue;
        if (!(heaps->allocators & (FOUND_GLIBC | FOUND_JEMALLOC)))
            platform_abandon_walk(text_format("it uses %s, which --inspect cannot read. %s",
                                              other->name, other->instead));
        array_add(caveats,
                  &(const char *){text_format("It has %s too, which cannot be read, and counts "
                                              "as other mappings. %s for that.",
                                              other->name, other->instead)});
    }
    if (!heaps->allocators)
        platform_abandon_walk(why_none(subject));
}
