#include "core/answers/tail_chains.h"

#include "core/base/text.h"
#include "core/blame/names.h"
#include "core/blame/symbols.h"

enum {
    LONGEST_CHAIN = 6,
    LONGEST_INSTRUCTION = 15,
    MOST_FUNCTIONS_READ = 200,
    SEARCHED_OBJECTS = 2
};

typedef struct {
    const CodeReader *code;
    const CodeObject
        *objects[SEARCHED_OBJECTS]; /* In which callees are looked for. The second can be NULL. */
    const char *goal;               /* A function, or NULL for any that is in neither. */

    TailCaller chain[LONGEST_CHAIN];
    const char *names[LONGEST_CHAIN];
    unsigned length, functions_read;

    Array *found;            /* Of TailCaller: the first chain that led to the goal. */
    const char *found_names; /* They tell it from another. NULL until there is one. */
    bool is_ambiguous;
} Search;

static const char *function_at_call(const Call *call)
{
    const SourceFrame *frame = array_last(symbols_of_place(call->object, call->address, false));

    return frame->function;
}

typedef struct {
    const char *symbol, *word; /* The second is the last part of its name. */
    Addr entry;
} Lookup;

/* Debug info has a name for a clone or a constructor that is not its symbol's. */
static bool try_function(const char *symbol, Addr entry, void *data)
{
    Lookup *lookup = data;
    bool is_same = strcmp(symbol, lookup->symbol) == 0;

    if (is_same ||
        (!lookup->entry && strstr(symbol, lookup->word) && !strstr(symbol, ".cold") &&
         name_without_clone(platform_demangle(symbol)) == platform_demangle(lookup->symbol)))
        lookup->entry = entry;
    return !is_same;
}

/* Its object is NULL if there is none. */
static TailCaller function_named(const Search *search, const char *symbol)
{
    Lookup lookup = {symbol, name_last_part(name_qualified(platform_demangle(symbol))), 0};

    for (unsigned i = 0; i < SEARCHED_OBJECTS && search->objects[i]; i++) {
        platform_each_function(search->objects[i], try_function, &lookup);
        if (lookup.entry)
            return (TailCaller){search->objects[i], lookup.entry};
    }
    return (TailCaller){0};
}

static void note_arrival(Search *search)
{
    const char *names = "";

    for (unsigned i = 0; i < search->length; i++)
        names = text_format("%s %s", names, search->names[i]);
    if (!search->found_names)
        array_add_many(search->found, search->chain, search->length);
    search->is_ambiguous |= search->found_names && search->found_names != names;
    search->found_names = names;
}

/* The recursion ends at LONGEST_CHAIN. Jumps through pointers are not followed. */
static void follow(Search *search, const char *callee)
{
    if (search->goal && names_are_one(platform_demangle(callee), search->goal)) {
        note_arrival(search);
        return;
    }
    for (unsigned i = 0; i < search->length; i++) {
        if (search->names[i] == callee)
            return;
    }
    TailCaller function = function_named(search, callee);

    if (!function.object && !search->goal)
        note_arrival(search);
    if (!function.object || search->length == LONGEST_CHAIN)
        return;
    if (++search->functions_read > MOST_FUNCTIONS_READ) {
        search->is_ambiguous = true;
        return;
    }
    Array *sites = search->code->call_sites(function.object, function.address);

    search->names[search->length++] = callee;
    for (size_t i = 0; i < array_size(sites); i++) {
        const CallSite *site = ARRAY_AT(CallSite, sites, i);

        search->chain[search->length - 1] = (TailCaller){function.object, site->address};
        if (site->is_tail_call && site->callee)
            follow(search, site->callee);
    }
    search->length--;
    array_delete(sites);
}

/* Hosts differ in which byte of an instruction they give, so this takes the nearest site. A jump is
 * known by its first byte, and a call by its last. */
static const char *callee_at(const CodeReader *code, const CodeObject *object, Addr address,
                             bool is_tail_call)
{
    Array *sites = code->call_sites(object, address);
    Addr least = is_tail_call ? LONGEST_INSTRUCTION : 2;
    const char *callee = NULL;

    for (size_t i = 0; i < array_size(sites); i++) {
        const CallSite *site = ARRAY_AT(CallSite, sites, i);
        Addr distance = site->address + !is_tail_call - address;

        if (site->is_tail_call == is_tail_call && distance <= least) {
            least = distance;
            callee = site->callee;
        }
    }
    array_delete(sites);
    return callee;
}

static bool is_built_without_tail_calls(const CodeReader *code, const Call *call)
{
    const SourceFrame *frame = array_last(symbols_of_place(call->object, call->address, false));
    Array *sites = code->call_sites(call->object, call->address);
    bool has_sites = array_size(sites);

    array_delete(sites);
    return frame->file && !has_sites;
}

ChainEnd tail_chain_find(const CodeReader *code, const Call *call, const Call *inner,
                         Array *callers)
{
    bool has_left = call->key.flags & CALL_LEFT;
    const CodeObject *object = has_left ? call->target_object : call->object;

    if (!object || (!has_left && !code->is_inferred(call)))
        return CHAIN_WHOLE;

    const char *callee =
        callee_at(code, object, has_left ? call->key.target : call->address, has_left);

    if (!callee && has_left)
        return CHAIN_LACKS_JUMPS;
    if (!callee)
        return is_built_without_tail_calls(code, inner ?: call) ? CHAIN_WHOLE : CHAIN_LACKS_CALLEE;

    Search search = {code,
                     {object, inner && inner->object != object ? inner->object : NULL},
                     inner ? function_at_call(inner) ?: "" : NULL,
                     .found = callers};

    follow(&search, callee);
    if (search.found_names && !search.is_ambiguous)
        return CHAIN_WHOLE;

    TailCaller first = function_named(&search, callee);

    array_truncate(callers, 0);
    if (first.object)
        array_add(callers, &first);
    return CHAIN_LACKS_JUMPS;
}
