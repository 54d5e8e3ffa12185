#include "valgrind/stacks/walkers.h"

#include "core/base/text.h"
#include "valgrind/arch/arch.h"
#include "valgrind/code/functions.h"

static Bool starts_thread(Addr address)
{
    static const HChar *const names[] = {"_start", "clone", "clone3", "__clone*", NULL};
    const HChar *name = function_at(address).name;

    return name && text_matches_any(name, names);
}

/* The unwinder gives call addresses, which say nothing of the instruction set. */
static Addr return_address_of(Addr call_address)
{
    Addr plain = call_address + 1;

    if (ARCH_THUMB_BIT && arch_follows_call(plain | ARCH_THUMB_BIT))
        return plain | ARCH_THUMB_BIT;
    return arch_follows_call(plain) ? plain : 0;
}

/* Without tables the unwinder guesses, from frame pointers and from words on the stack. */
void walk_unwind_tables(WalkStart start, UInt most, Walk *walk)
{
    static Addr found[WALK_MOST_CALLS];
    Addr address = arch_call_address(start.return_address);
    UInt count = VG_(get_StackTrace_with_deltas)(start.thread, found, most, NULL, NULL,
                                                 (Word)(address - VG_(get_IP)(start.thread)),
                                                 (Word)(start.sp - VG_(get_SP)(start.thread)));

    walk->calls[0] = (CallKey){.return_address = start.return_address};
    for (walk->count = 1; walk->count < count && VG_(has_CF_info)(address); walk->count++) {
        Addr return_address = return_address_of(found[walk->count]);

        if (!return_address)
            break;
        walk->calls[walk->count] = (CallKey){.return_address = return_address};
        address = found[walk->count];
    }
    walk->whole = starts_thread(address);
}
