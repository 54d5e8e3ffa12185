#include "valgrind/track/refs/store_analysis.h"

#include "record/track/refs/counters.h"

static const IRExpr **definitions; /* By temporary. NULL unless an assignment or a load sets it. */

/* A superblock that follows a test of a word. */
typedef struct {
    HashNode node; /* Keyed by its code address. */
    Long offset;   /* Of the word, from its base. */
    Bool is_for_1; /* Else it may be for the value that makes an object immortal. */
} AfterTest;

static HashTable after_tests;

/* VEX reads a register back if it has been written in part. */
static const IRExpr *without_register(const IRSB *block, Int index)
{
    const IRExpr *value = block->stmts[index]->Ist.WrTmp.data;

    while (value->tag == Iex_Get && index-- > 0) {
        const IRStmt *earlier = block->stmts[index];

        if (earlier->tag == Ist_Put && earlier->Ist.Put.offset == value->Iex.Get.offset)
            return earlier->Ist.Put.data;
    }
    return value;
}

static void read_superblock(const IRSB *block)
{
    if (definitions)
        return;
    definitions = ir_array_by_temp(block, sizeof(const IRExpr *));
    for (Int i = 0; i < block->stmts_used; i++) {
        const IRStmt *statement = block->stmts[i];

        if (statement->tag == Ist_WrTmp)
            definitions[statement->Ist.WrTmp.tmp] = without_register(block, i);
        else if (statement->tag == Ist_LoadG) /* As if its condition held. */
            definitions[statement->Ist.LoadG.details->dst] =
                IRExpr_Load(Iend_LE, Ity_I32, statement->Ist.LoadG.details->addr);
    }
}

static Bool is_cast(IROp op)
{
    return op == Iop_64to32 || op == Iop_32Uto64 || op == Iop_32Sto64 || op == Iop_64to16 ||
           op == Iop_32to16 || op == Iop_16Uto32 || op == Iop_16Uto64 || op == Iop_16Sto32 ||
           op == Iop_16Sto64;
}

static const IRExpr *defined_as(const IRExpr *value)
{
    while (value->tag == Iex_RdTmp && definitions[value->Iex.RdTmp.tmp])
        value = definitions[value->Iex.RdTmp.tmp];
    return value;
}

static Long signed_value(const IRConst *constant)
{
    switch (constant->tag) {
    case Ico_U8:
        return (Char)constant->Ico.U8;
    case Ico_U16:
        return (Short)constant->Ico.U16;
    case Ico_U32:
        return (Int)constant->Ico.U32;
    default:
        return (Long)constant->Ico.U64;
    }
}

static Bool applies(const IRExpr *value, IROp op, Long constant)
{
    return ir_has_constant(value, op) &&
           signed_value(value->Iex.Binop.arg2->Iex.Const.con) == constant;
}

/* NULL unless it is a cast. ARM's casts to 16 bits reach us as a mask, or as two shifts. */
static const IRExpr *cast_from(const IRExpr *value)
{
    if (value->tag == Iex_Unop && is_cast(value->Iex.Unop.op))
        return value->Iex.Unop.arg;
    if (applies(value, Iop_And32, 0xffff) || applies(value, Iop_And64, 0xffff))
        return value->Iex.Binop.arg1;
    const IRExpr *raised = applies(value, Iop_Sar32, 16) ? defined_as(value->Iex.Binop.arg1) : NULL;
    return raised && applies(raised, Iop_Shl32, 16) ? raised->Iex.Binop.arg1 : NULL;
}

/* Looks through copies and casts. */
static const IRExpr *meaning(const IRExpr *value)
{
    for (const IRExpr *inner = value; inner; inner = cast_from(value))
        value = defined_as(inner);
    return value;
}

static Bool is_sum(const IRExpr *value)
{
    return value->tag == Iex_Binop && value->Iex.Binop.op >= Iop_Add8 &&
           value->Iex.Binop.op <= Iop_Sub64;
}

static Bool adds_a_constant(const IRExpr *value)
{
    return is_sum(value) && value->Iex.Binop.arg2->tag == Iex_Const;
}

/* An address without its constant offset. */
static const IRExpr *base_of(const IRExpr *address)
{
    for (address = meaning(address); adds_a_constant(address);)
        address = meaning(address->Iex.Binop.arg1);
    return address;
}

static Long offset_of(const IRExpr *address)
{
    address = meaning(address);
    return adds_a_constant(address) ? signed_value(address->Iex.Binop.arg2->Iex.Const.con) : 0;
}

static Bool is_in_frame(const IRExpr *address)
{
    const IRExpr *base = base_of(address);
    Int offset = base->tag == Iex_Get ? base->Iex.Get.offset : ARCH_NO_REGISTER;

    return offset == ARCH_SP || offset == ARCH_FP || offset == ARCH_ALT_FP;
}

Bool store_is_to_local(const Access *access)
{
    read_superblock(access->original);
    const IRExpr *address = meaning(access->address);

    /* A field is at a positive offset, and only Thumb's locals are too. */
    return access->is_on_stack ||
           (is_in_frame(address) && adds_a_constant(address) &&
            (address->Iex.Binop.op == WORD_OP(Sub) || offset_of(address) < 0));
}

Bool store_seems_to_local(const Access *access)
{
    enum { LARGEST_FRAME = 4096 };

    if (store_is_to_local(access))
        return True;
    if (!is_in_frame(access->address))
        return False;
    GuestState *state = state_of(VG_(get_running_tid)());
    Addr base = *register_at(state, base_of(access->address)->Iex.Get.offset);
    return base - *register_at(state, ARCH_SP) < LARGEST_FRAME;
}

/* The test of the store's word that led to its superblock, or NULL. */
static const AfterTest *test_before(const Access *store)
{
    const AfterTest *test = hash_find(&after_tests, ir_start_address(store->original));

    return test && test->offset == offset_of(store->address) ? test : NULL;
}

/* As in "if (count == 1) free(block); else count--;", which compilers make of other forms too. */
static Bool follows_a_test(const Access *store)
{
    const AfterTest *test = test_before(store);

    return test && test->is_for_1;
}

/* ARM makes a sum and its store conditional alike, as in "subge r1, #1; strge r1, [r0]". */
static const IRExpr *value_if_stored(const Access *store)
{
    const IRExpr *value = meaning(store->value);

    if (store->guard && value->tag == Iex_ITE && adds_a_constant(meaning(value->Iex.ITE.iftrue)))
        return meaning(value->Iex.ITE.iftrue);
    return value;
}

StoreKind store_kind(const Access *store)
{
    read_superblock(store->original);
    const IRExpr *value = value_if_stored(store);

    if (base_of(store->address)->tag == Iex_Const)
        return STORE_IS_NO_CHANGE;
    if (adds_a_constant(value)) {
        Long added = signed_value(value->Iex.Binop.arg2->Iex.Const.con);

        added = store->size == sizeof(Short) ? (Short)added : added;
        return added >= -LARGEST_CHANGE && added <= LARGEST_CHANGE ? STORE_ADDS
                                                                   : STORE_IS_NO_CHANGE;
    }
    if (is_sum(value) || (value->tag == Iex_Get && follows_a_test(store)))
        return STORE_ADDS;
    Bool is_from_before = value->tag == Iex_Get || value->tag == Iex_RdTmp ||
                          value->tag == Iex_ITE ||
                          (value->tag == Iex_Load && is_in_frame(value->Iex.Load.addr));
    /* A count in a bit field is put together with its neighbours. */
    Bool is_joined = value->tag == Iex_Binop && value->Iex.Binop.op == Iop_Or32;
    return is_from_before || is_joined ? STORE_MAY_ADD : STORE_IS_NO_CHANGE;
}

/* Whether two values are computed alike. Unoptimised code loads a pointer anew for each use. */
static Bool are_alike(const IRExpr *one, const IRExpr *other)
{
    enum { DEEPEST = 8 };

    for (Int depth = 0; depth < DEEPEST; depth++) {
        one = meaning(one);
        other = meaning(other);
        if (one == other || one->tag != other->tag)
            return one == other;
        if (one->tag == Iex_Load) {
            one = one->Iex.Load.addr;
            other = other->Iex.Load.addr;
        } else if (adds_a_constant(one) && adds_a_constant(other) &&
                   one->Iex.Binop.op == other->Iex.Binop.op &&
                   eqIRAtom(one->Iex.Binop.arg2, other->Iex.Binop.arg2)) {
            one = one->Iex.Binop.arg1;
            other = other->Iex.Binop.arg1;
        } else {
            return isIRAtom(one) && eqIRAtom(one, other);
        }
    }
    return False;
}

/* Whether a value depends on one that is marked, or is the word that the store writes. */
static Bool comes_from_word(const Access *store, const Bool *marks, const IRExpr *value)
{
    switch (value->tag) {
    case Iex_Load:
        return are_alike(value->Iex.Load.addr, store->address);
    case Iex_Get: /* The word was loaded to see whether the object is immortal. */
        return adds_a_constant(meaning(store->value)) && test_before(store) &&
               value == meaning(meaning(store->value)->Iex.Binop.arg1);
    case Iex_Unop:
        return ir_is_marked(marks, value->Iex.Unop.arg);
    case Iex_Binop:
        return ir_is_marked(marks, value->Iex.Binop.arg1) ||
               ir_is_marked(marks, value->Iex.Binop.arg2);
    case Iex_CCall:
        for (IRExpr **argument = value->Iex.CCall.args; *argument; argument++) {
            if (ir_is_marked(marks, *argument))
                return True;
        }
        return False;
    default:
        return ir_is_marked(marks, value);
    }
}

static UInt traits_of_value(const Access *store, Bool *marks, IRTemp temp)
{
    const IRExpr *value = definitions[temp];

    if (value->tag == Iex_Load && ir_is_marked(marks, value->Iex.Load.addr))
        return CHANGE_INDEXES;
    marks[temp] |= comes_from_word(store, marks, value);
    Bool compares = value->tag == Iex_CCall || typeOfIRTemp(store->original->tyenv, temp) == Ity_I1;
    return marks[temp] && compares ? CHANGE_IS_TESTED : 0;
}

static UInt traits_of_other_store(const Access *store, const Bool *marks, const IRExpr *address)
{
    if (ir_is_marked(marks, address))
        return CHANGE_INDEXES;
    return are_alike(base_of(address), base_of(store->address)) &&
                   !are_alike(address, store->address)
               ? CHANGE_IS_ONE_OF_MANY
               : 0;
}

UInt store_traits(const Access *store)
{
    const IRSB *block = store->original;
    Bool *marks = ir_array_by_temp(block, sizeof(Bool));
    UInt traits = follows_a_test(store) ? CHANGE_IS_TESTED : 0;

    if (store->value->tag == Iex_RdTmp)
        marks[store->value->Iex.RdTmp.tmp] = True;
    for (Int i = 0; i < block->stmts_used; i++) {
        const IRStmt *statement = block->stmts[i];

        if (statement->tag == Ist_WrTmp)
            traits |= traits_of_value(store, marks, statement->Ist.WrTmp.tmp);
        else if (statement->tag == Ist_Store)
            traits |= traits_of_other_store(store, marks, statement->Ist.Store.addr);
    }
    return traits;
}

/* ARM's conditional comparison, as in "ldrne r1, [r0]; cmnne r1, #1", chooses between its own
 * operands and the earlier ones. VEX compares narrow numbers at the top of wide ones. */
static const IRExpr *operand_of_test(const IRExpr *value)
{
    value = meaning(value);
    if (value->tag == Iex_ITE)
        value = meaning(value->Iex.ITE.iftrue);
    return ir_has_constant(value, Iop_Shl32) || ir_has_constant(value, Iop_Shl64)
               ? meaning(value->Iex.Binop.arg1)
               : value;
}

/* The value that is compared with 1 or 2, or with 0 once it is made smaller. Or NULL. */
static const IRExpr *tested_for_1(const IRExpr *left, const IRExpr *right)
{
    const IRExpr *word = operand_of_test(left);
    const IRExpr *limit = operand_of_test(right);

    if (limit->tag != Iex_Const)
        return NULL;
    ULong number = signed_value(limit->Iex.Const.con);
    if (!number && (adds_a_constant(word) || ir_has_constant(word, Iop_Shr32) ||
                    ir_has_constant(word, Iop_Shr64))) {
        number = offset_of(word) < 0 ? -offset_of(word)
                                     : signed_value(word->Iex.Binop.arg2->Iex.Const.con);
        word = meaning(word->Iex.Binop.arg1);
    }
    while (number && number % (1 << 16) == 0)
        number >>= 16;
    return number == 1 || number == 2 ? word : NULL;
}

/* Fills in `test`, and gives True, if `left` is a word of memory. One that the superblock before
 * has tested, as `earlier` says, may still be in a register. */
static Bool read_operands(const IRExpr *left, const IRExpr *right, const AfterTest *earlier,
                          AfterTest *test)
{
    const IRExpr *for_1 = tested_for_1(left, right);
    const IRExpr *word = for_1 ?: operand_of_test(left);

    if (adds_a_constant(word)) /* A test for -1 can be one for 0, once 1 is added. */
        word = meaning(word->Iex.Binop.arg1);
    if (word->tag == Iex_Load && (for_1 || !test->is_for_1))
        test->offset = offset_of(word->Iex.Load.addr);
    else if (word->tag == Iex_Get && for_1 && earlier && !earlier->is_for_1)
        test->offset = earlier->offset;
    else
        return False;
    test->is_for_1 = for_1 != NULL;
    return True;
}

/* A test that VEX has not simplified is a call, whose arguments end with the two operands and one
 * more. */
static Bool read_test(const IRSB *block, const IRExpr *value, const AfterTest *earlier,
                      AfterTest *test)
{
    Int count = 0;

    if (value->tag == Iex_Binop && typeOfIRExpr(block->tyenv, value) == Ity_I1)
        return read_operands(value->Iex.Binop.arg1, value->Iex.Binop.arg2, earlier, test) ||
               read_operands(value->Iex.Binop.arg2, value->Iex.Binop.arg1, earlier, test);
    while (value->tag == Iex_CCall && value->Iex.CCall.args[count])
        count++;
    return count >= 4 && read_operands(value->Iex.CCall.args[count - 3],
                                       value->Iex.CCall.args[count - 2], earlier, test);
}

static void note_successor(const IRConst *address, const AfterTest *test)
{
    AfterTest *successor = HASH_NODE(AfterTest, after_tests, ir_constant_value(address));

    if (test->is_for_1 || !successor->is_for_1)
        *successor = (AfterTest){successor->node, test->offset, test->is_for_1};
}

void store_analysis_finish(const IRSB *block)
{
    const AfterTest *earlier = hash_find(&after_tests, ir_start_address(block));
    AfterTest test = {0};
    Bool has_test = False;

    /* Code that is not optimised can have a lone jump between the test and the change. */
    if (earlier && block->stmts_used == 1 && block->next->tag == Iex_Const)
        note_successor(block->next->Iex.Const.con, earlier);
    read_superblock(block);
    for (Int i = 0; block->next->tag == Iex_Const && i < block->stmts_used; i++) {
        const IRStmt *statement = block->stmts[i];

        if (statement->tag == Ist_WrTmp) {
            has_test |= read_test(block, statement->Ist.WrTmp.data, earlier, &test);
        } else if (statement->tag == Ist_Exit && has_test) {
            note_successor(statement->Ist.Exit.dst, &test);
            note_successor(block->next->Iex.Const.con, &test);
        }
    }
    definitions = NULL;
}
