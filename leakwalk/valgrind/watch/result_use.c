#include "valgrind/watch/result_use.h"

#include "valgrind/arch/convention.h"
#include "valgrind/code/functions.h"
#include "valgrind/stacks/stubs.h"

enum { MOST_SUPERBLOCKS = 8 };

/* Follows the paths from a return address for as long as the result stays in its register. */
typedef struct {
    struct {
        Addr address;
        Bool is_in_callee;
    } starts[MOST_SUPERBLOCKS];
    UInt count;
    Bool is_in_callee; /* Of the path that is being followed. */
    Bool is_used, is_returned;
} Search;

static Bool never_chase(void *data, Addr address)
{
    (void)data, (void)address;
    return False;
}

/* NOLINTNEXTLINE(readability-non-const-parameter): VEX gives the type. */
static UInt no_self_check(void *data, VexRegisterUpdates *updates, const VexGuestExtents *extents)
{
    (void)data, (void)updates, (void)extents;
    return 0;
}

/* Good until VEX is next used. NULL if there is no code. */
static const IRSB *decode(Addr code_address)
{
    VexGuestExtents extents;
    VexTranslateResult result;
    VexRegisterUpdates updates;
    VexTranslateArgs request = {.guest_bytes = (const UChar *)code_address,
                                .guest_bytes_addr = code_address,
                                .chase_into_ok = never_chase,
                                .guest_extents = &extents,
                                .needs_self_check = no_self_check,
                                .disp_cp_xassisted = &extents /* Unused, but must not be NULL. */};

    if (!VG_(am_is_valid_for_client)(code_address, 1, VKI_PROT_READ | VKI_PROT_EXEC))
        return NULL;
    VG_(machine_get_VexArchInfo)(&request.arch_guest, &request.archinfo_guest);
    request.arch_host = request.arch_guest;
    request.archinfo_host = request.archinfo_guest;
    LibVEX_default_VexAbiInfo(&request.abiinfo_both);
    request.abiinfo_both.guest_stack_redzone_size = VG_STACK_REDZONE_SZB;
    request.abiinfo_both.guest_amd64_assume_fs_is_const = True;
    return LibVEX_FrontEnd(&request, &result, &updates);
}

static void follow(Search *search, const IRConst *target)
{
    Addr start = ir_constant_value(target);

    for (UInt i = 0; i < search->count; i++) {
        if (search->starts[i].address == start)
            return;
    }
    if (search->count < MOST_SUPERBLOCKS) {
        search->starts[search->count].address = start;
        search->starts[search->count++].is_in_callee = search->is_in_callee;
    }
}

static const IRExpr *value_of(const IRStmt *statement, IRExprTag tag)
{
    return statement->tag == Ist_WrTmp && statement->Ist.WrTmp.data->tag == tag
               ? statement->Ist.WrTmp.data
               : NULL;
}

/* An instruction of ARM's that may be conditional reads the register that it writes. */
static Bool is_only_kept(const IRSB *block, IRTemp old_value)
{
    for (Int i = 0; ARCH_THUMB_BIT && i < block->stmts_used; i++) {
        const IRExpr *choice = value_of(block->stmts[i], Iex_ITE);
        const IRExpr *otherwise = choice ? choice->Iex.ITE.iffalse : NULL;

        if (otherwise && otherwise->tag == Iex_RdTmp && otherwise->Iex.RdTmp.tmp == old_value)
            return True;
    }
    return False;
}

static Bool is_tail_call(const IRSB *block)
{
    Addr target = block->next->tag == Iex_Const ? ir_constant_value(block->next->Iex.Const.con) : 0;

    return target && (is_function_entry(target) || stub_around(target).end);
}

/* On ARM the result's register is also the first argument's. A callee counts as using it if a
 * second argument is set up, or if the callee reads it. */
static void search_exit(Search *search, const IRSB *block, Instruction last, Bool sets_second)
{
    Bool is_first_argument = convention_place(CONVENTION_C, 0).in_register == ARCH_RESULT;

    if (block->jumpkind == Ijk_Ret) {
        search->is_returned |= !search->is_in_callee;
        return;
    }
    if (!ir_is_plain_jump(block->jumpkind))
        return;
    Bool is_call = arch_is_call(last, block->jumpkind);
    if (is_call && !is_first_argument)
        return;
    search->is_in_callee |= is_call;
    if (is_first_argument && sets_second && (is_call || is_tail_call(block)))
        search->is_used = True;
    else if (block->next->tag == Iex_Const)
        follow(search, block->next->Iex.Const.con);
}

static void search_block(Search *search, const IRSB *block)
{
    Instruction last = {0};
    Bool sets_second = False;

    for (Int i = 0; i < block->stmts_used; i++) {
        const IRStmt *statement = block->stmts[i];
        const IRExpr *get = value_of(statement, Iex_Get);

        if (get && get->Iex.Get.offset == ARCH_RESULT) {
            search->is_used = !is_only_kept(block, statement->Ist.WrTmp.tmp);
            return;
        }
        if (statement->tag == Ist_Put && statement->Ist.Put.offset == ARCH_RESULT)
            return;
        if (statement->tag == Ist_Put)
            sets_second |=
                statement->Ist.Put.offset == convention_place(CONVENTION_C, 1).in_register;
        else if (statement->tag == Ist_IMark)
            last = (Instruction){statement->Ist.IMark.addr + statement->Ist.IMark.delta,
                                 statement->Ist.IMark.len};
        else if (statement->tag == Ist_Exit && statement->Ist.Exit.jk == Ijk_Boring)
            follow(search, statement->Ist.Exit.dst);
    }
    search_exit(search, block, last, sets_second);
}

static Search search_after(Addr return_address)
{
    Search search = {.starts[0].address = return_address, .count = 1};

    for (UInt i = 0; i < search.count && !search.is_used; i++) {
        const IRSB *block = decode(search.starts[i].address);

        search.is_in_callee = search.starts[i].is_in_callee;
        if (block)
            search_block(&search, block);
    }
    return search;
}

Bool result_is_used(ContextId context)
{
    enum { MOST_CALLERS = 6 };

    for (UInt callers = 0; callers < MOST_CALLERS && !context_is_root(context); callers++) {
        CallKey call = context_call(context)->key;

        if (call.flags & CALL_SIGNAL)
            break;
        Search search = search_after(call.return_address);
        if (search.is_used || !search.is_returned)
            return search.is_used;
        context = context_by_id(context)->parent;
    }
    return False;
}
