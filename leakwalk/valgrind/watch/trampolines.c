#include "valgrind/watch/trampolines.h"

#include "core/base/text.h"
#include "record/process/memory.h"
#include "valgrind/code/loaded.h"
#include "valgrind/stacks/shadow_stack.h"
#include "valgrind/watch/trampoline_layout.h"

/* A function that calls through a table. Never freed, since translations point at it. */
typedef struct {
    Function caller;
    Array *slots; /* Of WatchedFunction. */
    UWord is_looking;
} Probe;

/* A word of a table, or of a copy of it. */
typedef struct {
    Addr *word;
    const WatchedFunction *trampoline;
} Change;

static Array *probes, *changes;
static Addr first_trampoline;
static WatchedFunction trampolines[PRELOAD_TRAMPOLINE_COUNT];
static UInt trampoline_count;

static Probe *probe_around(Addr code_address)
{
    for (size_t i = 0; i < array_size(probes); i++) {
        Probe *probe = *ARRAY_AT(Probe *, probes, i);

        if (function_holds(probe->caller, code_address))
            return probe;
    }
    return NULL;
}

void trampolines_add(Function caller, WatchedFunction slot)
{
    Probe *probe = probe_around(caller.entry);

    if (!probe) {
        probe = NEW(Probe);
        *probe = (Probe){caller, NEW_ARRAY(WatchedFunction), .is_looking = True};
        array_add(probes = probes ?: NEW_ARRAY(Probe *), &probe);
    }
    array_add(probe->slots, &slot);
}

Bool trampolines_are_wanted(void)
{
    return probes != NULL;
}

Bool trampolines_have_caller(Addr entry)
{
    return probe_around(entry) != NULL;
}

void trampolines_unmap(Addr start, SizeT length)
{
    for (size_t i = array_size(probes); i-- > 0;) {
        if ((*ARRAY_AT(Probe *, probes, i))->caller.entry - start < length)
            array_remove(probes, i);
    }
    for (size_t i = array_size(changes); i-- > 0;) {
        if ((Addr)ARRAY_AT(Change, changes, i)->word - start < length)
            array_remove(changes, i);
    }
}

static Addr address_of(const WatchedFunction *trampoline)
{
    return first_trampoline + (trampoline - trampolines) * PRELOAD_TRAMPOLINE_BYTES;
}

const WatchedFunction *trampoline_at(Addr code_address)
{
    Addr number = (code_address - first_trampoline) / PRELOAD_TRAMPOLINE_BYTES;

    return number < trampoline_count ? &trampolines[number] : NULL;
}

/* From here on the frame is the real function's, so its cached context is no longer valid. */
IRSB *trampoline_end(IRSB *out, const WatchedFunction *trampoline)
{
    IRExpr *top = ir_get(out, TOOL_REGISTER(top));
    IRExpr *context = ir_load(out, top, offsetof(Frame, context));

    ir_store(out, top, offsetof(Frame, target), ir_word(trampoline->trampolines_to));
    ir_store(out, top, offsetof(Frame, context),
             ir_binary(out, WORD_OP(And), context, ir_word(FRAME_SIGNAL)));
    out->next = ir_word(trampoline->trampolines_to);
    out->jumpkind = Ijk_Boring;
    return out;
}

void trampolines_set(const ForeignHeap *heap, Bool are_in_place)
{
    for (size_t i = 0; i < array_size(changes); i++) {
        const Change *change = ARRAY_AT(Change, changes, i);
        Addr trampoline = address_of(change->trampoline);
        Addr function = change->trampoline->trampolines_to;

        if (change->trampoline->heap == heap &&
            *change->word == (are_in_place ? function : trampoline) &&
            VG_(am_is_valid_for_client)((Addr)change->word, sizeof(Addr), VKI_PROT_WRITE))
            *change->word = are_in_place ? trampoline : function;
    }
}

static Bool is_copy(const Addr *words, const Addr *end, const WatchedFunction *first)
{
    for (const WatchedFunction *trampoline = first; trampoline < trampolines + trampoline_count;
         trampoline++) {
        if (words + trampoline->description.slot >= end ||
            words[trampoline->description.slot] != trampoline->trampolines_to)
            return False;
    }
    return True;
}

/* Other tables may hold the same functions, and blocks pass freely among them. */
static void change_copies(Addr *start, const Addr *end, const WatchedFunction *first)
{
    changes = changes ?: NEW_ARRAY(Change);
    for (Addr *words = start; words < end; words++) {
        if (!is_copy(words, end, first))
            continue;
        for (const WatchedFunction *trampoline = first; trampoline < trampolines + trampoline_count;
             trampoline++)
            array_add(changes, &(Change){&words[trampoline->description.slot], trampoline});
    }
}

static void take_table(const Probe *probe, Addr table, NSegment data)
{
    const WatchedFunction *first = trampolines + trampoline_count;
    const WatchedFunction *slots = array_at(probe->slots, 0);
    UInt count = array_size(probe->slots);

    for (UInt i = 0; i < count; i++) {
        if (!object_at(memory_word(table + slots[i].description.slot * sizeof(Addr))))
            return;
    }
    if (!first_trampoline || trampoline_count + count > PRELOAD_TRAMPOLINE_COUNT) {
        VG_(umsg)("Warning: cannot watch the table that %s calls through, since %s.\n",
                  text_escaped(probe->caller.name, ""),
                  first_trampoline ? "too many are watched already"
                                   : "the program is statically linked");
        return;
    }
    for (UInt i = 0; i < count; i++) {
        trampolines[trampoline_count] = slots[i];
        trampolines[trampoline_count++].trampolines_to =
            memory_word(table + slots[i].description.slot * sizeof(Addr));
    }
    change_copies((Addr *)data.start, (const Addr *)(data.end + 1), first);
    trampolines_set(first->heap, True);
}

/* The table's slot 0 is the first word of writable data that it reads and that points at code. */
static void note_load(Probe *probe, Addr address)
{
    Addr value = IS_WORD_ALIGNED(address) ? memory_word(address) : 0;

    if (!object_at(value))
        return;
    NSegment data = *VG_(am_find_nsegment)(address);
    VgSectKind section = VG_(DebugInfo_sect_kind)(NULL, address);
    if (!data.hasW || section == Vg_SectGOT || section == Vg_SectGOTPLT ||
        (data.kind != SkFileC && section != Vg_SectBSS))
        return;
    probe->is_looking = False;
    if (!trampoline_at(value))
        take_table(probe, address, data);
}

static IRExpr *address_read_by(const IRStmt *statement)
{
    if (statement->tag == Ist_LoadG)
        return statement->Ist.LoadG.details->addr;
    if (statement->tag == Ist_WrTmp && statement->Ist.WrTmp.data->tag == Iex_Load)
        return statement->Ist.WrTmp.data->Iex.Load.addr;
    return NULL;
}

static void find_trampolines(const CodeObject *object)
{
    if (object->is_replacement && code_of(object)->debug_info)
        first_trampoline =
            symbol_named(code_of(object)->debug_info, VG_STRINGIFY(PRELOAD_TRAMPOLINES)).entry;
}

IRSB *trampolines_instrument(Addr code_address, IRSB *original)
{
    Probe *probe = probe_around(code_address);

    if (!probe || !probe->is_looking)
        return original;
    for (UInt id = 0; !first_trampoline && id < all_objects.count; id++)
        find_trampolines(object_by_id(id));

    IRSB *out = deepCopyIRSBExceptStmts(original);
    for (Int i = 0; i < original->stmts_used; i++) {
        IRExpr *address = address_read_by(original->stmts[i]);

        if (address) {
            IRExpr *is_looking = ir_load(out, ir_word((UWord)&probe->is_looking), 0);

            IR_CALL(out, ir_binary(out, WORD_OP(CmpNE), is_looking, ir_word(0)), note_load,
                    ir_word((UWord)probe), address);
        }
        addStmtToIRSB(out, original->stmts[i]);
    }
    return out;
}
