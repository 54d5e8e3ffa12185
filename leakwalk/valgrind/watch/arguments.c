#include "valgrind/watch/arguments.h"

#include "record/process/memory.h"
#include "valgrind/arch/convention.h"
#include "valgrind/stacks/recorder.h"

typedef struct {
    HashNode node; /* Keyed by the function's entry. */
    Addr sp;       /* As the call's frame has it. */
    Addr arguments[SIGHTING_ARGUMENTS];
    UWord calls_left; /* 0 if calls are not being recorded. */
} LatestCall;

static HashTable latest_calls;
static LatestCall first_calls[64];
static UInt first_call_count;

/* On x86 compilers give static functions their arguments in registers, so those come first, and
 * four words of the stack after them. Elsewhere only registers are taken. */
static Bool place_of(UInt index, ArgumentPlace *place)
{
    *place = convention_place(CONVENTION_REGPARM, (Int)index);
    return place->in_register != ARCH_NO_REGISTER ||
           convention_place(CONVENTION_C, 0).in_register == ARCH_NO_REGISTER;
}

/* Discarding leaves the old code in memory, so this is safe in a helper that it calls. */
static void translate_again(const LatestCall *call)
{
    VG_(discard_translations)(call->node.key, 1, "arguments");
}

void arguments_record(Addr entry)
{
    enum { MOST_CALLS = 1 << 14 }; /* Recording so many costs about as much as a translation. */
    LatestCall *call = HASH_NODE(LatestCall, latest_calls, entry);

    if (!call->calls_left)
        translate_again(call);
    call->calls_left = MOST_CALLS;
}

static void stop_recording(LatestCall *call)
{
    call->sp = 0;
    translate_again(call);
}

static Bool take_arguments(const LatestCall *call, Addr sp, Sighting *sighting)
{
    if (call && call->sp == sp)
        VG_(memcpy)(sighting->arguments, call->arguments, sizeof call->arguments);
    return call && call->sp == sp;
}

Bool arguments_recorded(Addr entry, Addr sp, Sighting *sighting)
{
    return take_arguments(hash_find(&latest_calls, entry), sp, sighting);
}

Bool arguments_of_first_call(Addr entry, Addr sp, Sighting *sighting)
{
    for (UInt i = 0; i < COUNT_OF(first_calls); i++) {
        if (first_calls[i].node.key == entry && take_arguments(&first_calls[i], sp, sighting))
            return True;
    }
    return False;
}

/* Code is translated just before it first runs, so the thread's registers are those at its start.
 */
static void note_first_call(ThreadId thread, Addr code_address)
{
    const Frame *top = recorder_top(thread);
    Addr sp = VG_(get_SP)(thread);
    ArgumentPlace place;

    if (top->target != code_address && !(top->context & FRAME_LEFT))
        return;
    LatestCall *call = &first_calls[first_call_count++ % COUNT_OF(first_calls)];
    call->node.key = code_address;
    call->sp = sp + ARCH_CALL_BYTES;
    for (UInt i = 0; i < SIGHTING_ARGUMENTS && place_of(i, &place); i++)
        call->arguments[i] = place.in_register == ARCH_NO_REGISTER
                                 ? memory_word(sp + place.on_stack)
                                 : *register_at(state_of(thread), place.in_register);
}

static void add_recording(IRSB *out, LatestCall *call)
{
    IRExpr *record = ir_word((UWord)call);
    IRExpr *sp = ir_get(out, ARCH_SP);
    ArgumentPlace place;

    ir_store(out, record, offsetof(LatestCall, sp), ir_add(out, sp, ARCH_CALL_BYTES));
    for (UInt i = 0; i < SIGHTING_ARGUMENTS && place_of(i, &place); i++)
        ir_store(out, record, (Word)(offsetof(LatestCall, arguments) + i * sizeof(Addr)),
                 place.in_register == ARCH_NO_REGISTER ? ir_load(out, sp, place.on_stack)
                                                       : ir_get(out, place.in_register));
    IRExpr *left = ir_add(out, ir_load(out, record, offsetof(LatestCall, calls_left)), -1);
    ir_store(out, record, offsetof(LatestCall, calls_left), left);
    IR_CALL(out, ir_binary(out, WORD_OP(CmpEQ), left, ir_word(0)), stop_recording, record);
}

IRSB *arguments_instrument(Addr code_address, IRSB *original)
{
    ThreadId thread = VG_(get_running_tid)();
    LatestCall *call = hash_find(&latest_calls, code_address);

    if (!call && thread != VG_INVALID_THREADID)
        note_first_call(thread, code_address);
    if (!call || !call->calls_left)
        return original;
    IRSB *out = ir_copy_start(original);
    add_recording(out, call);
    return ir_copy_rest(out, original);
}
