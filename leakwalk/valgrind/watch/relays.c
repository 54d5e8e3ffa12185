#include "valgrind/watch/relays.h"

#include "core/base/text.h"
#include "record/process/memory.h"
#include "valgrind/code/loaded.h"
#include "valgrind/stacks/shadow_stack.h"
#include "valgrind/watch/relay_layout.h"

/* A function that calls through a table. Never freed, since translations point at it. */
typedef struct {
    Function caller;
    Array *slots; /* Of WatchedFunction. */
    UWord is_looking;
} Probe;

/* A word of a table, or of a copy of it. */
typedef struct {
    Addr *word;
    const WatchedFunction *relay;
} Change;

static Array *probes, *changes;
static Addr first_relay;
static WatchedFunction relays[PRELOAD_RELAY_COUNT];
static UInt relay_count;

static Probe *probe_around(Addr code_address)
{
    for (size_t i = 0; i < array_size(probes); i++) {
        Probe *probe = *ARRAY_AT(Probe *, probes, i);

        if (function_holds(probe->caller, code_address))
            return probe;
    }
    return NULL;
}

void relays_add(Function caller, WatchedFunction slot)
{
    Probe *probe = probe_around(caller.entry);

    if (!probe) {
        probe = NEW(Probe);
        *probe = (Probe){caller, NEW_ARRAY(WatchedFunction), .is_looking = True};
        array_add(probes = probes ?: NEW_ARRAY(Probe *), &probe);
    }
    array_add(probe->slots, &slot);
}

Bool relays_are_wanted(void)
{
    return probes != NULL;
}

Bool relays_have_caller(Addr entry)
{
    return probe_around(entry) != NULL;
}

void relays_unmap(Addr start, SizeT length)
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

static Addr address_of(const WatchedFunction *relay)
{
    return first_relay + (relay - relays) * PRELOAD_RELAY_BYTES;
}

const WatchedFunction *relay_at(Addr code_address)
{
    Addr number = (code_address - first_relay) / PRELOAD_RELAY_BYTES;

    return number < relay_count ? &relays[number] : NULL;
}

/* The call is the function's from here on, and so has another context than the relay's block. */
IRSB *relay_end(IRSB *out, const WatchedFunction *relay)
{
    IRExpr *top = ir_get(out, TOOL_REGISTER(top));
    IRExpr *context = ir_load(out, top, offsetof(Frame, context));

    ir_store(out, top, offsetof(Frame, target), ir_word(relay->relays_to));
    ir_store(out, top, offsetof(Frame, context),
             ir_binary(out, WORD_OP(And), context, ir_word(FRAME_SIGNAL)));
    out->next = ir_word(relay->relays_to);
    out->jumpkind = Ijk_Boring;
    return out;
}

void relays_set(const ForeignHeap *heap, Bool are_in_place)
{
    for (size_t i = 0; i < array_size(changes); i++) {
        const Change *change = ARRAY_AT(Change, changes, i);
        Addr relay = address_of(change->relay);
        Addr function = change->relay->relays_to;

        if (change->relay->heap == heap && *change->word == (are_in_place ? function : relay) &&
            VG_(am_is_valid_for_client)((Addr)change->word, sizeof(Addr), VKI_PROT_WRITE))
            *change->word = are_in_place ? relay : function;
    }
}

static Bool is_copy(const Addr *words, const Addr *end, const WatchedFunction *first)
{
    for (const WatchedFunction *relay = first; relay < relays + relay_count; relay++) {
        if (words + relay->description.slot >= end ||
            words[relay->description.slot] != relay->relays_to)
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
        for (const WatchedFunction *relay = first; relay < relays + relay_count; relay++)
            array_add(changes, &(Change){&words[relay->description.slot], relay});
    }
}

static void take_table(const Probe *probe, Addr table, NSegment data)
{
    const WatchedFunction *first = relays + relay_count;
    const WatchedFunction *slots = array_at(probe->slots, 0);
    UInt count = array_size(probe->slots);

    for (UInt i = 0; i < count; i++) {
        if (!object_at(memory_word(table + slots[i].description.slot * sizeof(Addr))))
            return;
    }
    if (!first_relay || relay_count + count > PRELOAD_RELAY_COUNT) {
        VG_(umsg)("Warning: cannot watch the table that %s calls through, since %s.\n",
                  text_escaped(probe->caller.name, ""),
                  first_relay ? "too many are watched already"
                              : "the program is statically linked");
        return;
    }
    for (UInt i = 0; i < count; i++) {
        relays[relay_count] = slots[i];
        relays[relay_count++].relays_to =
            memory_word(table + slots[i].description.slot * sizeof(Addr));
    }
    change_copies((Addr *)data.start, (const Addr *)(data.end + 1), first);
    relays_set(first->heap, True);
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
    if (!relay_at(value))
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

static void find_relays(const CodeObject *object)
{
    if (object->is_replacement && code_of(object)->debug_info)
        first_relay = symbol_named(code_of(object)->debug_info, VG_STRINGIFY(PRELOAD_RELAYS)).entry;
}

IRSB *relays_instrument(Addr code_address, IRSB *original)
{
    Probe *probe = probe_around(code_address);

    if (!probe || !probe->is_looking)
        return original;
    for (UInt id = 0; !first_relay && id < all_objects.count; id++)
        find_relays(object_by_id(id));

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
