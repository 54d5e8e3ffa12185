#include "valgrind/watch/watchlist.h"

#include "core/base/text.h"
#include "record/heap/heap.h"
#include "valgrind/code/functions.h"
#include "valgrind/code/loaded.h"
#include "valgrind/stacks/capture.h"
#include "valgrind/watch/known_heaps.h"
#include "valgrind/watch/pools.h"

/* An object has the trigger of a known heap. */
typedef struct {
    UInt known;
    const HChar *prefix;
} Sighting;

UInt watchlist_heaps = KNOWN_HEAPS_AUTO;

static struct {
    Search users;
    Bool has_users, counts_references;
    PoolDescription *open_pool; /* That the file being read describes. */
    const DebugInfo *libraries[KNOWN_HEAP_COUNT];
    Bool has_malloc;
} list = {.users.is_users = True};

static const HChar *add_wish(Search *search, const HChar *text)
{
    Description description;
    const HChar *problem = description_parse(text, &description);

    if (!problem)
        search_add(search, &description);
    list.counts_references |= !problem && role_counts_references(description.role);
    return problem;
}

const HChar *watchlist_add(const HChar *description)
{
    list.has_users = True;
    return add_wish(&list.users, description);
}

Bool watchlist_has_users(void)
{
    return list.has_users;
}

Bool watchlist_counts_references(void)
{
    return list.counts_references;
}

const HChar *watchlist_add_line(const HChar *line)
{
    const PoolDescription *before = list.open_pool;

    if (!before && !pool_line_is_setting(line))
        return watchlist_add(line);
    list.has_users = True;
    const HChar *problem = pool_description_add(&list.open_pool, line);
    if (list.open_pool != before)
        pools_add_users(list.open_pool);
    return problem;
}

void watchlist_end_file(void)
{
    list.open_pool = NULL;
}

const WatchedFunction *watchlist_find(Addr code_address)
{
    return search_found_at(code_address);
}

void watchlist_add_function(Addr entry, const HChar *description)
{
    static Search added;

    tl_assert(!add_wish(&added, description));
    search_take(&added, array_last(added.wishes), (Function){.entry = entry});
}

static Bool is_dynamic_linker(const CodeObject *object, const void *unused)
{
    (void)unused;
    return code_of(object)->is_dynamic_linker;
}

/* Where the C library's malloc can be replaced, that is faster and finds more leaks. */
static Bool is_wanted(UInt known)
{
    return (watchlist_heaps >> known & 1) ||
           ((watchlist_heaps & KNOWN_HEAPS_AUTO) &&
            (known != KNOWN_LIBC || !objects_find(is_dynamic_linker, NULL)));
}

static Bool has_witness(const KnownHeap *known, const DebugInfo *object, const HChar *prefix)
{
    for (const HChar *const *witness = known->witnesses; *witness; witness++) {
        if (symbol_named(object, text_format("%s%s", prefix, *witness)).name)
            return True;
    }
    return !*known->witnesses || text_matches_any(prefix, known->usual_prefixes);
}

static Bool claim_own_data(Function symbol, Bool is_code, void *patterns)
{
    if (!is_code && text_matches_any(symbol.name, patterns))
        foreign_set_own_memory(symbol.entry, symbol.size, True);
    return True;
}

/* The data follows the GOT, and the BSS follows the data. */
static void claim_library_data(const DebugInfo *library)
{
    Addr bss = VG_(DebugInfo_get_bss_avma)(library);
    Addr got = VG_(DebugInfo_get_got_avma)(library);
    Addr start = got && got < bss ? got : bss;

    foreign_set_own_memory(start, bss - start + VG_(DebugInfo_get_bss_size)(library), True);
}

static void add_known_wishes(Search *search, const HChar *prefix, const HChar *const *texts)
{
    for (; *texts; texts++)
        tl_assert(!add_wish(search, text_format("%s%s", prefix, *texts)));
}

static void watch_known_heap(const KnownHeap *known, const DebugInfo *object, const HChar *prefix)
{
    const HChar *path = text_escaped(VG_(DebugInfo_get_filename)(object), "");
    Search search = {0};

    if (capture_options.mode != CAPTURE_SHADOW) {
        VG_(umsg)("Warning: %s in %s can be watched only with --capture=shadow.\n", known->title,
                  path);
        return;
    }
    add_known_wishes(&search, prefix, known->descriptions);
    if (known->has_malloc)
        add_known_wishes(&search, prefix, malloc_descriptions);
    if (known->has_operators)
        add_known_wishes(&search, "", operator_descriptions);
    for (const HChar *const *mapper = known->mappers; mapper && *mapper; mapper++)
        tl_assert(!add_wish(&search, text_format("%s=upkeep()", *mapper)));
    search_object(&search, object);
    array_delete(search.wishes);

    symbols_each(object, claim_own_data, (void *)known->own_data);
    /* Other libraries, such as Python's, can have a copy of a malloc among their own data. */
    if (text_matches(VG_(DebugInfo_get_soname)(object),
                     known->has_malloc ? "lib*alloc*" : "lib*")) {
        list.libraries[known - known_heaps] = object;
        claim_library_data(object);
    }
    search.heap->gives_raw_memory = known->has_malloc;
    if (known->start)
        known->start(search.heap, object);
    /* An allocator that is loaded later, by dlopen, does not become the program's malloc. */
    list.has_malloc |= known->has_malloc && sites_are_empty() &&
                       watchlist_find(symbol_named(object, "malloc").entry);
    if (VG_(clo_verbosity) > 0)
        VG_(umsg)("Watching %s in %s\n", known->title, path);
}

static Bool note_triggers(Function symbol, Bool is_code, void *sightings)
{
    for (UInt known = 0; is_code && known < KNOWN_HEAP_COUNT; known++) {
        const HChar *trigger = known_heaps[known].trigger;

        if ((*trigger != '*' && *trigger != *symbol.name) || !text_matches(symbol.name, trigger))
            continue;
        SizeT length = *trigger == '*' ? VG_(strlen)(symbol.name) - VG_(strlen)(trigger + 1) : 0;
        Sighting seen = {known, text_intern_part(symbol.name, length)};
        array_add(sightings, &seen);
    }
    return True;
}

/* The C library's names come last: in a static program they may be another allocator's. */
static Int libc_last(const void *first, const void *second)
{
    const Sighting *one = first;
    const Sighting *other = second;

    return THREE_WAY(other->known, one->known) ?: VG_(strcmp)(one->prefix, other->prefix);
}

static void watch_known_heaps(const DebugInfo *object)
{
    Array *sightings = NEW_ARRAY(Sighting);

    symbols_each(object, note_triggers, sightings);
    array_sort(sightings, libc_last);
    for (size_t i = 0; i < array_size(sightings); i++) {
        const Sighting *seen = ARRAY_AT(Sighting, sightings, i);
        const KnownHeap *known = &known_heaps[seen->known];
        Bool is_repeated = i > 0 && libc_last(seen, array_at(sightings, i - 1)) == 0;

        if (!is_repeated && is_wanted(seen->known) && has_witness(known, object, seen->prefix))
            watch_known_heap(known, object, seen->prefix);
    }
    array_delete(sightings);
}

/* Always False, so that every object is visited. */
static Bool search_if_new(const CodeObject *object, const void *unused)
{
    LoadedCode *code = object->host;

    (void)unused;
    if (code->is_searched || !code->debug_info || object->is_replacement || code->is_dynamic_linker)
        return False;
    code->is_searched = True;
    if (list.users.wishes)
        search_object(&list.users, code->debug_info);
    watch_known_heaps(code->debug_info);
    pools_search(object, watchlist_heaps & KNOWN_HEAPS_AUTO
                             ? ~0U
                             : watchlist_heaps >> (KNOWN_HEAP_COUNT + 1));
    return False;
}

void watchlist_update(void)
{
    objects_find(search_if_new, NULL);
}

void watchlist_unmap(Addr start, SizeT length)
{
    search_unmap(start, length);
    scripts_unmap(start, length);
}

Bool watchlist_has_malloc(void)
{
    return list.has_malloc;
}

Bool watchlist_is_empty(void)
{
    return !search_has_found_any();
}

Bool watchlist_is_allocator_library(const DebugInfo *object)
{
    for (UInt known = 0; object && known < KNOWN_HEAP_COUNT; known++) {
        if (list.libraries[known] == object)
            return True;
    }
    return False;
}

void watchlist_report_unmatched(void)
{
    search_report_unmatched(&list.users);
    pools_report_unmatched();
}
