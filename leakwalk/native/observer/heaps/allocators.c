#include "native/observer/heaps/allocators.h"

#include "core/base/text.h"
#include "native/observer/heaps/glibc.h"
#include "native/observer/heaps/jemalloc.h"
#include "native/observer/heaps/pymalloc.h"

/* Each searches what those before it have left, and jemalloc's search reads least. */
void allocators_read(Heaps *heaps)
{
    static void (*const readers[])(Heaps *) = {jemalloc_read, glibc_read, pymalloc_read};

    heaps->blocks = NEW_ARRAY(FoundBlock);
    heaps->spans.record_size = sizeof(HeapSpan);
    for (unsigned i = 0; i < COUNT_OF(readers) && !heaps->damage; i++)
        readers[i](heaps);
    heaps_drop_unused(heaps);
}

const char *allocators_names(const Heaps *heaps)
{
    static const char *const names[] = {"glibc's malloc", "jemalloc", "pymalloc"};
    const char *list = text_intern("");

    for (unsigned i = 0; i < COUNT_OF(names); i++) {
        if (heaps->allocators >> i & 1)
            list = text_format("%s%s%s", list, *list ? " and " : "", names[i]);
    }
    return list;
}
