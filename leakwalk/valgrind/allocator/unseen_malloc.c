#include "valgrind/allocator/unseen_malloc.h"

#include "core/base/containers.h"
#include "core/base/text.h"

/* By offset, since the names would match the C library's functions too. */
static void print_descriptions(const Provider *provider)
{
    static const HChar *const roles[] = {
        [NAME_MALLOC] = "alloc(size)",
        [NAME_FREE] = "free(ptr)",
        [NAME_CALLOC] = "zalloc(count,size)",
        [NAME_REALLOC] = "realloc(ptr,size)",
        [NAME_REALLOCARRAY] = "realloc(ptr,count,size)",
        [NAME_MEMALIGN] = "alloc(_,size)",
        [NAME_ALIGNED_ALLOC] = "alloc(_,size)",
        [NAME_POSIX_MEMALIGN] = "alloc(&out,_,size)",
        [NAME_VALLOC] = "alloc(size)",
        [NAME_PVALLOC] = "alloc(size)",
    };
    const HChar *file = text_escaped(text_file_name(provider->object->path), "");
    PtrdiffT bias = VG_(DebugInfo_get_text_bias)(code_of(provider->object)->debug_info);

    for (ProvidedName name = 0; name < COUNT_OF(roles); name++) {
        if (provider->entries[name])
            VG_(umsg)("  --heap-fn='%s+0x%lx=%s'\n", file, provider->entries[name] - bias,
                      roles[name]);
    }
}

void unseen_malloc_warn(const Provider *provider)
{
    static HashTable warned;
    const HChar *path = text_escaped(provider->object->path, "");
    bool is_new;

    hash_number(&warned, (uintptr_t)provider->object->path, &is_new);
    if (!is_new)
        return;
    if (provider->is_copy) {
        VG_(umsg)("Warning: the malloc in a second copy of %s is not profiled,\n"
                  "since Valgrind reads a file's symbols only once. Copy the file, and have\n"
                  "dlmopen load that one.\n",
                  path);
        return;
    }
    VG_(umsg)("Warning: %s has a malloc of its own that is not profiled.\n"
              "Unless that only calls the C library's, add:\n",
              path);
    print_descriptions(provider);
}
