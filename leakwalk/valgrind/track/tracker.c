#include "valgrind/track/tracker.h"

#include "valgrind/track/paths.h"

enum { MOST_TRACKERS = 4 };
const Tracker *trackers[MOST_TRACKERS + 1];

static void on_system_read(CorePart part, ThreadId thread, const HChar *what, Addr start,
                           SizeT length)
{
    (void)thread, (void)what;
    if (part == Vg_CoreSysCall)
        TELL_TRACKERS(system_access, start, length, False);
}

static void on_system_read_of_text(CorePart part, ThreadId thread, const HChar *what, Addr start)
{
    on_system_read(part, thread, what, start, 1);
}

static void before_system_write(CorePart part, ThreadId thread, const HChar *what, Addr start,
                                SizeT length)
{
    (void)thread, (void)what;
    if (part == Vg_CoreSysCall)
        TELL_TRACKERS(before_system_write, start, length);
}

static void on_system_write(CorePart part, ThreadId thread, Addr start, SizeT length)
{
    (void)thread;
    if (part == Vg_CoreSysCall)
        TELL_TRACKERS(system_access, start, length, True);
}

void trackers_add(const Tracker *tracker)
{
    static UInt count;

    CHECK(count < MOST_TRACKERS);
    trackers[count++] = tracker;
    VG_(track_pre_mem_read)(on_system_read);
    VG_(track_pre_mem_read_asciiz)(on_system_read_of_text);
    VG_(track_pre_mem_write)(before_system_write);
    VG_(track_post_mem_write)(on_system_write);
    tracker->start();
}

/* A frame pointer does not count: optimised code keeps anything in that register. */
static Bool is_made_from_sp(const Bool *on_stack, const IRExpr *value)
{
    if (value->tag == Iex_Get)
        return value->Iex.Get.offset == ARCH_SP;
    if (ir_is_offset(value) || ir_has_constant(value, WORD_OP(And)))
        value = value->Iex.Binop.arg1;
    return ir_is_marked(on_stack, value);
}

static void set_value(Access *access, IRExpr *address, IRExpr *value, Bool writes)
{
    access->address = address;
    access->value = value;
    access->size = sizeofIRType(typeOfIRExpr(access->original->tyenv, value));
    access->writes = writes;
}

static void describe_guarded_load(Access *access, const IRLoadG *load)
{
    IRType result;
    IRType loaded;

    typeOfIRLoadGOp(load->cvt, &result, &loaded);
    set_value(access, load->addr, IRExpr_RdTmp(load->dst), False);
    access->size = sizeofIRType(loaded);
    access->guard = load->guard;
}

static void describe_swap(Access *access, const IRCAS *swap)
{
    set_value(access, swap->addr, swap->dataLo, True);
    access->is_atomic = True;
    if (swap->dataHi) {
        access->size *= 2;
        access->value = NULL;
    }
}

/* Leaves the address NULL if the statement is no access. */
static void describe(Access *access, const IRStmt *statement)
{
    if (statement->tag == Ist_WrTmp && statement->Ist.WrTmp.data->tag == Iex_Load) {
        set_value(access, statement->Ist.WrTmp.data->Iex.Load.addr,
                  IRExpr_RdTmp(statement->Ist.WrTmp.tmp), False);
    } else if (statement->tag == Ist_Store) {
        set_value(access, statement->Ist.Store.addr, statement->Ist.Store.data, True);
    } else if (statement->tag == Ist_StoreG) {
        const IRStoreG *store = statement->Ist.StoreG.details;

        set_value(access, store->addr, store->data, True);
        access->guard = store->guard;
    } else if (statement->tag == Ist_LoadG) {
        describe_guarded_load(access, statement->Ist.LoadG.details);
    } else if (statement->tag == Ist_CAS) {
        describe_swap(access, statement->Ist.CAS.details);
    } else if (statement->tag == Ist_LLSC) {
        IRExpr *stored = statement->Ist.LLSC.storedata;

        set_value(access, statement->Ist.LLSC.addr,
                  stored ?: IRExpr_RdTmp(statement->Ist.LLSC.result), stored != NULL);
        access->is_atomic = True;
    } else if (statement->tag == Ist_Dirty && statement->Ist.Dirty.details->mFx != Ifx_None) {
        const IRDirty *call = statement->Ist.Dirty.details;

        access->address = call->mAddr;
        access->size = call->mSize;
        access->writes = call->mFx != Ifx_Read;
        access->guard = call->guard;
    }
}

static void note_outcome(IRSB *out, Access *access, const IRStmt *statement)
{
    static const IROp equal[] = {
        [1] = Iop_CasCmpEQ8, [2] = Iop_CasCmpEQ16, [4] = Iop_CasCmpEQ32, [8] = Iop_CasCmpEQ64};

    if (statement->tag == Ist_LLSC && access->writes) {
        access->guard = IRExpr_RdTmp(statement->Ist.LLSC.result);
    } else if (statement->tag == Ist_CAS && access->value) {
        access->old = IRExpr_RdTmp(statement->Ist.CAS.details->oldLo);
        access->guard =
            ir_binary(out, equal[access->size], access->old, statement->Ist.CAS.details->expdLo);
    }
}

IRSB *trackers_instrument(IRSB *original)
{
    if (!trackers[0])
        return original;
    IRSB *out = deepCopyIRSBExceptStmts(original);
    Bool *on_stack = ir_array_by_temp(original, sizeof(Bool));
    Instruction instruction = {0};

    for (Int i = 0; i < original->stmts_used; i++) {
        IRStmt *statement = original->stmts[i];

        if (statement->tag == Ist_IMark && !instruction.address)
            TELL_TRACKERS(at_start, out, ir_start_address(original));
        if (statement->tag == Ist_IMark)
            instruction = (Instruction){statement->Ist.IMark.addr + statement->Ist.IMark.delta,
                                        statement->Ist.IMark.len};
        else if (statement->tag == Ist_WrTmp)
            on_stack[statement->Ist.WrTmp.tmp] =
                is_made_from_sp(on_stack, statement->Ist.WrTmp.data);
        Access access = {original, i, .instruction = instruction};
        if (instruction.address) /* What comes before the first instruction is Valgrind's own. */
            describe(&access, statement);
        if (statement->tag == Ist_Exit) {
            paths_add_exit(out, original, i, instruction);
            continue;
        }
        if (!access.address) {
            addStmtToIRSB(out, statement);
            continue;
        }
        access.is_on_stack = ir_is_marked(on_stack, access.address);
        TELL_TRACKERS(before, out, &access);
        addStmtToIRSB(out, statement);
        note_outcome(out, &access, statement);
        TELL_TRACKERS(after, out, &access);
    }
    paths_add_end(out, original, instruction);
    TELL_TRACKERS(at_end, out, original, instruction);
    return out;
}
