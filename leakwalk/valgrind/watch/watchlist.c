#include "valgrind/watch/watchlist.h"

#include "core/base/text.h"
#include "core/blame/names.h"
#include "core/blame/rules.h"
#include "record/heap/heap.h"
#include "valgrind/code/functions.h"
#include "valgrind/code/loaded.h"
#include "valgrind/stacks/capture.h"
#include "valgrind/watch/known_heaps.h"

typedef struct {
    Description description;
    Bool matched;
} Wish;

/* Descriptions that are being matched against one object. */
typedef struct {
    Array *wishes;
    ForeignHeap *heap;
} Search;

UInt watchlist_heaps = KNOWN_HEAPS_AUTO;

static struct {
    Search users;
    HashTable functions;
    OSet *seen_objects;
    const DebugInfo *libraries[KNOWN_HEAP_COUNT];
    Bool has_malloc;
} list;

static const HChar *add_wish(Search *search, const HChar *text)
{
    Wish wish = {0};
    const HChar *problem = description_parse(text, &wish.description);

    if (!search->wishes)
        *search = (Search){NEW_ARRAY(Wish), foreign_heap_create()};
    if (!problem)
        array_add(search->wishes, &wish);
    return problem;
}

const HChar *watchlist_add(const HChar *description)
{
    return add_wish(&list.users, description);
}

Bool watchlist_has_users(void)
{
    return list.users.wishes != NULL;
}

const WatchedFunction *watchlist_find(Addr code_address)
{
    return hash_find(&list.functions, arch_plain_address(code_address));
}

/* The first description of a function stands. */
static void watch(Addr entry, Wish *wish, ForeignHeap *heap)
{
    wish->matched = True;
    if (watchlist_find(entry))
        return;
    WatchedFunction *function = NEW(WatchedFunction);
    *function = (WatchedFunction){{.key = arch_plain_address(entry)}, wish->description, heap};
    hash_add(&list.functions, function);
}

void watchlist_add_function(Addr entry, const HChar *description)
{
    static ForeignHeap *heap;
    Wish wish = {0};

    tl_assert(!description_parse(description, &wish.description));
    watch(entry, &wish, heap = heap ?: foreign_heap_create());
}

/* A clone may have lost or changed arguments, so it never matches. Demangling is slow, so a symbol
 * must first hold the plain last part of the name. */
static Bool matches_cxx_name(const HChar *pattern, const HChar *symbol)
{
    const HChar *word = name_last_part(name_qualified(pattern));
    SourceFrame frame = {.kind = SOURCE_CALLER};

    if (!VG_(strpbrk)(word, "*? ") && !VG_(strstr)(symbol, word))
        return False;
    frame.function = platform_demangle(symbol);
    return frame_matches(&frame, pattern);
}

static Bool watch_if_wished(Function symbol, Bool is_code, void *data)
{
    const Search *search = data;
    Bool may_demangle = search == &list.users && text_starts_with(symbol.name, "_Z");

    if (!is_code || (VG_(strchr)(symbol.name, '.') &&
                     name_without_clone(symbol.name) != text_intern(symbol.name)))
        return True;
    for (size_t i = 0; i < array_size(search->wishes); i++) {
        Wish *wish = ARRAY_AT(Wish, search->wishes, i);
        const HChar *pattern = wish->description.pattern;

        if (!wish->description.offset && (text_matches(symbol.name, pattern) ||
                                          (may_demangle && matches_cxx_name(pattern, symbol.name))))
            watch(symbol.entry, wish, search->heap);
    }
    return True;
}

static void watch_users_functions(const DebugInfo *object)
{
    const HChar *path = VG_(DebugInfo_get_filename)(object);

    symbols_each(object, watch_if_wished, &list.users);
    for (size_t i = 0; i < array_size(list.users.wishes); i++) {
        Wish *wish = ARRAY_AT(Wish, list.users.wishes, i);
        Addr entry = wish->description.offset + VG_(DebugInfo_get_text_bias)(object);

        if (wish->description.offset &&
            object_matches(wish->description.pattern, path, VG_(DebugInfo_get_soname)(object)) &&
            entry - VG_(DebugInfo_get_text_avma)(object) < VG_(DebugInfo_get_text_size)(object))
            watch(entry, wish, list.users.heap);
    }
}

static Bool program_is_static(void)
{
    for (const DebugInfo *info = NULL; (info = VG_(next_DebugInfo)(info));) {
        const CodeObject *object = object_at(VG_(DebugInfo_get_text_avma)(info));

        if (object && code_of(object)->is_dynamic_linker)
            return False;
    }
    return True;
}

/* Where the C library's malloc can be replaced, that is faster and finds more leaks. */
static Bool is_wanted(UInt known, const DebugInfo *object)
{
    Bool by_name = watchlist_heaps >> known & 1;
    Bool by_default =
        (watchlist_heaps & KNOWN_HEAPS_AUTO) && (known != KNOWN_LIBC || program_is_static());

    return (by_name || by_default) && symbol_named(object, known_heaps[known].trigger).name;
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

static void watch_known_heap(const KnownHeap *known, const DebugInfo *object)
{
    const HChar *path = text_escaped(VG_(DebugInfo_get_filename)(object), "");
    Search search = {0};

    if (capture_options.mode != CAPTURE_SHADOW) {
        VG_(umsg)("Warning: %s in %s can be watched only with --capture=shadow.\n", known->title,
                  path);
        return;
    }
    for (const HChar *const *text = known->descriptions; *text; text++)
        tl_assert(!add_wish(&search, *text));
    for (const HChar *const *text = malloc_descriptions; known->has_malloc && *text; text++)
        tl_assert(!add_wish(&search, *text));
    symbols_each(object, watch_if_wished, &search);
    array_delete(search.wishes);

    symbols_each(object, claim_own_data, (void *)known->own_data);
    if (known != &known_heaps[KNOWN_LIBC] &&
        text_starts_with(VG_(DebugInfo_get_soname)(object), "lib")) {
        list.libraries[known - known_heaps] = object;
        claim_library_data(object);
    }
    search.heap->gives_raw_memory = known->has_malloc;
    if (known->start)
        known->start(search.heap, object);
    /* One that comes later, by dlopen, serves only those who ask for it. */
    list.has_malloc |= known->has_malloc && sites_are_empty() &&
                       watchlist_find(symbol_named(object, "malloc").entry);
    if (VG_(clo_verbosity) > 0)
        VG_(umsg)("Watching %s in %s\n", known->title, path);
}

static Bool is_new(const DebugInfo *object)
{
    if (!list.seen_objects)
        list.seen_objects = VG_(OSetWord_Create)(VG_(malloc), "seen objects", VG_(free));
    if (!VG_(DebugInfo_get_text_size)(object) ||
        VG_(OSetWord_Contains)(list.seen_objects, (UWord)object))
        return False;
    VG_(OSetWord_Insert)(list.seen_objects, (UWord)object);

    const CodeObject *code = object_at(VG_(DebugInfo_get_text_avma)(object));
    return code && !code->is_replacement && !code_of(code)->is_dynamic_linker;
}

void watchlist_update(void)
{
    Array *objects = NEW_ARRAY(const DebugInfo *); /* Looking code up reorders Valgrind's list. */

    for (const DebugInfo *info = NULL; (info = VG_(next_DebugInfo)(info));)
        array_add(objects, &info);
    for (size_t i = 0; i < array_size(objects); i++) {
        const DebugInfo *object = *ARRAY_AT(const DebugInfo *, objects, i);

        if (!is_new(object))
            continue;
        if (list.users.wishes)
            watch_users_functions(object);
        /* The C library's names come last: in a static program they may be another allocator's. */
        for (UInt known = KNOWN_HEAP_COUNT; known-- > 0;) {
            if (is_wanted(known, object))
                watch_known_heap(&known_heaps[known], object);
        }
    }
    array_delete(objects);
}

/* The records stay, since translations that are not yet discarded point at them. */
void watchlist_unmap(Addr start, SizeT length)
{
    for (UInt number = list.functions.count; number-- > 0;) {
        if (list.functions.nodes[number]->key - start < length)
            hash_remove(&list.functions, list.functions.nodes[number]);
    }
}

Bool watchlist_has_malloc(void)
{
    return list.has_malloc;
}

Bool watchlist_is_empty(void)
{
    return !list.functions.count;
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
    for (size_t i = 0; i < array_size(list.users.wishes); i++) {
        const Wish *wish = ARRAY_AT(Wish, list.users.wishes, i);

        if (!wish->matched)
            VG_(umsg)("Warning: --heap-fn=%s matched no function. One that was inlined, or has no "
                      "symbol, cannot be watched by name.\n",
                      text_escaped(wish->description.text, ""));
    }
}
