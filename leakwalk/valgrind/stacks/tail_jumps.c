#include "valgrind/stacks/tail_jumps.h"

#include "core/answers/suppression_files.h"
#include "core/base/text.h"

typedef struct {
    HashNode node; /* Keyed by the function's entry. */
    Array *sites;
} Jumps;

static HashTable by_function;

void tail_jumps_note(Function function, Addr from, Function destination)
{
    if (!suppressions_see_whole_stacks)
        return;
    Jumps *jumps = HASH_NODE(Jumps, by_function, function.entry);
    CallSite site = {from, destination.name ? text_intern(destination.name) : NULL, true};

    jumps->sites = jumps->sites ?: NEW_ARRAY(CallSite);
    for (SizeT i = 0; i < array_size(jumps->sites); i++) {
        if (ARRAY_AT(CallSite, jumps->sites, i)->address == from) {
            array_remove(jumps->sites, i);
            break;
        }
    }
    array_add(jumps->sites, &site);
}

Array *tail_jumps_of(const CodeObject *object, Addr address)
{
    const Jumps *jumps =
        object->unloaded ? NULL : hash_find(&by_function, function_at(address).entry);

    return jumps ? array_copy(jumps->sites) : NULL;
}
