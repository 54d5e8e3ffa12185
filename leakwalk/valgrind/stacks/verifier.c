#include "valgrind/stacks/verifier.h"

#include "core/base/hash_table.h"
#include "valgrind/arch/arch.h"

static struct {
    ULong stacks, frames, whole, different;
    HashTable reported;
} totals;

static void print_frame(const HChar *label, Addr return_address)
{
    const HChar *text = "(none)";

    if (return_address)
        text = VG_(describe_IP)(VG_(current_DiEpoch)(), arch_call_address(return_address), NULL);
    VG_(umsg)("   %-10s%s\n", label, text);
}

static void report(const Walk *walk, UInt agreed, Addr recorded)
{
    enum { FRAMES_SHOWN = 4 };
    Addr unwound = walk->calls[agreed].return_address;
    bool is_new;

    totals.different++;
    hash_number(&totals.reported, recorded + 1021 * unwound, &is_new);
    if (!is_new)
        return;

    VG_(umsg)("Stacks differ at frame %u:\n", agreed);
    for (UInt i = agreed - MIN(agreed, FRAMES_SHOWN); i < agreed; i++)
        print_frame("both", walk->calls[i].return_address);
    print_frame("recorded", recorded);
    print_frame("unwound", unwound);
}

void verifier_check(ContextId recorded, WalkStart start)
{
    static Walk walk;
    UInt agreed = 0;

    walk_unwind_tables(start, WALK_MOST_CALLS, &walk);
    totals.stacks++;
    for (; agreed < walk.count && recorded != CONTEXT_CUT; agreed++) {
        CallKey call = context_is_root(recorded) ? (CallKey){0} : context_call(recorded)->key;

        /* The unwinder goes through a signal's trampoline, and a coroutine's, which are no calls.
         */
        if ((call.flags & CALL_SIGNAL) || (call.target && !call.return_address))
            break;
        if (arch_plain_address(call.return_address) !=
            arch_plain_address(walk.calls[agreed].return_address)) {
            report(&walk, agreed, call.return_address);
            break;
        }
        recorded = context_by_id(recorded)->parent;
    }
    totals.frames += agreed;
    totals.whole += recorded == CONTEXT_ROOT;
}

void verifier_print_totals(void)
{
    VG_(umsg)("Verified %'llu frames of %'llu stacks (%'llu to their end): %'llu differ.\n",
              totals.frames, totals.stacks, totals.whole, totals.different);
}
