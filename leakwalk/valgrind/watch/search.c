#include "valgrind/watch/search.h"

#include "core/base/text.h"
#include "core/blame/names.h"
#include "core/blame/rules.h"
#include "valgrind/code/loaded.h"
#include "valgrind/watch/landmarks.h"
#include "valgrind/watch/trampolines.h"

typedef struct Matching {
    const Search *search;
    void (*on_match)(struct Matching *matching, Wish *wish, Function function);
    Bool clashes;
} Matching;

static HashTable functions;

void search_add(Search *search, const Description *description)
{
    search->wishes = search->wishes ?: NEW_ARRAY(Wish);
    array_add(search->wishes, &(Wish){*description, False});
    if (role_is_landmark(description->role))
        return;
    search->heap = search->heap ?: foreign_heap_create();
    search->heap->has_default_pools |= description->role == DOES_SELECT;
    search->heap->has_headers |= description->role == DOES_CREATE;
}

const WatchedFunction *search_found_at(Addr code_address)
{
    return hash_find(&functions, arch_plain_address(code_address));
}

Bool search_has_found_any(void)
{
    return functions.count > 0;
}

void search_take(const Search *search, Wish *wish, Function function)
{
    WatchedFunction wanted = {{arch_plain_address(function.entry)},
                              wish->description,
                              search->heap,
                              .pool = search->pool};

    wish->matched = True;
    if (role_is_landmark(wish->description.role)) {
        landmarks_add(function.entry, wish->description.role);
    } else if (wish->description.slot != NO_SLOT) {
        trampolines_add(function, wanted);
    } else if (!search_found_at(function.entry)) {
        WatchedFunction *kept = NEW(WatchedFunction);

        *kept = wanted;
        hash_add(&functions, kept);
    }
}

/* Demangling is slow, so a symbol must first hold the plain last part of the name. */
static Bool matches_cxx_name(const HChar *pattern, const HChar *symbol)
{
    const HChar *word = name_last_part(name_qualified(pattern));
    SourceFrame frame = {.kind = SOURCE_CALLER};

    if (!VG_(strpbrk)(word, "*? ") && !VG_(strstr)(symbol, word))
        return False;
    frame.function = platform_demangle(symbol);
    return frame_matches(&frame, pattern);
}

/* A clone may have lost or changed arguments, so it matches only a role that needs none. */
static Bool is_clone(const HChar *symbol)
{
    return VG_(strchr)(symbol, '.') && name_without_clone(symbol) != text_intern(symbol);
}

static Bool match_symbol(Function symbol, Bool is_code, void *data)
{
    Matching *matching = data;
    const Search *search = matching->search;
    Bool may_demangle = search->is_users && text_starts_with(symbol.name, "_Z");

    for (size_t i = 0; is_code && i < array_size(search->wishes); i++) {
        Wish *wish = ARRAY_AT(Wish, search->wishes, i);
        const HChar *pattern = wish->description.pattern;

        if (!wish->description.offset &&
            (text_matches(symbol.name, pattern) ||
             (may_demangle && matches_cxx_name(pattern, symbol.name))) &&
            (wish->description.role == DOES_UPKEEP || !is_clone(symbol.name)))
            matching->on_match(matching, wish, symbol);
    }
    return True;
}

static void match_object(Matching *matching, const DebugInfo *object)
{
    const Array *wishes = matching->search->wishes;
    const HChar *path = VG_(DebugInfo_get_filename)(object);

    symbols_each(object, match_symbol, matching);
    for (size_t i = 0; i < array_size(wishes); i++) {
        Wish *wish = ARRAY_AT(Wish, wishes, i);
        Addr entry = wish->description.offset + VG_(DebugInfo_get_text_bias)(object);

        if (wish->description.offset &&
            object_matches(wish->description.pattern, path, VG_(DebugInfo_get_soname)(object)) &&
            text_section_holds(object, entry))
            matching->on_match(matching, wish, (Function){.entry = entry});
    }
}

static void take(Matching *matching, Wish *wish, Function function)
{
    search_take(matching->search, wish, function);
}

void search_object(Search *search, const DebugInfo *object)
{
    match_object(&(Matching){search, take, False}, object);
}

static void note_clash(Matching *matching, Wish *wish, Function function)
{
    (void)wish;
    matching->clashes |= search_found_at(function.entry) || trampolines_have_caller(function.entry);
}

Bool search_clashes(const Search *search, const DebugInfo *object)
{
    Matching matching = {search, note_clash, False};

    if (functions.count || trampolines_are_wanted())
        match_object(&matching, object);
    return matching.clashes;
}

/* The records stay, since translations that are not yet discarded point at them. */
void search_unmap(Addr start, SizeT length)
{
    for (UInt number = functions.count; number-- > 0;) {
        if (functions.nodes[number]->key - start < length)
            hash_remove(&functions, functions.nodes[number]);
    }
    landmarks_unmap(start, length);
    trampolines_unmap(start, length);
}

void search_report_unmatched(const Search *search)
{
    for (size_t i = 0; i < array_size(search->wishes); i++) {
        const Wish *wish = ARRAY_AT(Wish, search->wishes, i);

        if (!wish->matched)
            VG_(umsg)("Warning: --heap-fn=%s matched no function. One that was inlined, or has no "
                      "symbol, cannot be watched by name.\n",
                      text_escaped(wish->description.text, ""));
    }
}
