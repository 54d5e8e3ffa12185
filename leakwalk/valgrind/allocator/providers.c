#include "valgrind/allocator/providers.h"

#include "core/base/containers.h"
#include "core/base/text.h"
#include "valgrind/code/functions.h"

const HChar *const provided_names[NAME_COUNT + 1] = {
    [NAME_MALLOC] = "malloc",
    [NAME_FREE] = "free",
    [NAME_CALLOC] = "calloc",
    [NAME_REALLOC] = "realloc",
    [NAME_REALLOCARRAY] = "reallocarray",
    [NAME_MEMALIGN] = "memalign",
    [NAME_ALIGNED_ALLOC] = "aligned_alloc",
    [NAME_POSIX_MEMALIGN] = "posix_memalign",
    [NAME_VALLOC] = "valloc",
    [NAME_PVALLOC] = "pvalloc",
    [NAME_USABLE_SIZE] = "malloc_usable_size",
    [NAME_TRIM] = "malloc_trim",
    [NAME_STATS] = "malloc_stats",
    [NAME_INFO] = "malloc_info",
    [NAME_MALLINFO] = "mallinfo",
    [NAME_MALLINFO2] = "mallinfo2",
    [NAME_ERRNO_LOCATION] = "__errno_location",
    [NAME_FPRINTF] = "fprintf",
    [NAME_DPRINTF] = "dprintf",
    [NAME_START_MAIN] = "__libc_start_main",
    [NAME_MUSLS_LINKER] = "__dls3",
};

typedef struct {
    HashNode node; /* Keyed by the object's start. */
    Provider provider;
} Known;

Bool is_operator_new(const HChar *symbol)
{
    static const HChar *const forms[] = {"_Zn?m",
                                         "_Zn?j",
                                         "_Zn??RKSt9nothrow_t",
                                         "_Zn??St11align_val_t",
                                         "_Zn??St11align_val_tRKSt9nothrow_t",
                                         NULL};

    return text_starts_with(symbol, "_Zn") && text_matches_any(symbol, forms);
}

Bool is_operator_delete(const HChar *symbol)
{
    static const HChar *const forms[] = {"_Zd?Pv",
                                         "_Zd?Pvm",
                                         "_Zd?Pvj",
                                         "_Zd?PvRKSt9nothrow_t",
                                         "_Zd?PvSt11align_val_t",
                                         "_Zd?Pv?St11align_val_t",
                                         "_Zd?PvSt11align_val_tRKSt9nothrow_t",
                                         NULL};

    return text_starts_with(symbol, "_Zd") && text_matches_any(symbol, forms);
}

static Bool note_symbol(Function symbol, Bool is_code, void *data)
{
    Provider *provider = data;

    if (!is_code)
        return True;
    if (symbol.name[0] == '_' && symbol.name[1] == 'Z') {
        provider->has_operators |= is_operator_new(symbol.name) || is_operator_delete(symbol.name);
        return True;
    }
    for (ProvidedName name = 0; name < NAME_COUNT; name++) {
        if (symbol.name[0] == provided_names[name][0] &&
            VG_(strcmp)(symbol.name, provided_names[name]) == 0)
            provider->entries[name] = symbol.entry;
    }
    return True;
}

static Bool is_first_copy(const CodeObject *other, const void *copy)
{
    const CodeObject *object = copy;

    return other->path == object->path && other->file_offset == object->file_offset &&
           code_of(other)->debug_info;
}

static Provider describe(const CodeObject *object)
{
    const CodeObject *first =
        code_of(object)->debug_info ? object : objects_find(is_first_copy, object);
    Provider provider = {.object = object, .is_copy = first && first != object};

    if (!first || object->is_replacement || code_of(first)->is_dynamic_linker)
        return provider;
    symbols_each(code_of(first)->debug_info, note_symbol, &provider);
    for (ProvidedName name = 0; name < NAME_COUNT; name++)
        provider.entries[name] += provider.entries[name] ? object->start - first->start : 0;
    return provider;
}

const Provider *provider_at(Addr address)
{
    static const Provider nothing;
    static HashTable known;
    const CodeObject *object = object_at(address);

    if (!object)
        return &nothing;
    Provider *provider = &HASH_NODE(Known, known, object->start)->provider;
    if (provider->object != object)
        *provider = describe(object);
    return provider;
}
