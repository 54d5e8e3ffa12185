#include "valgrind/track/use/use_tracker.h"

#include "record/blocks/all_blocks.h"
#include "record/heap/recording.h"
#include "record/track/use/use_recorder.h"

/* One access counts for its whole block, and addresses a small constant apart are in one object. So
 * a superblock records each such *base* once, and once more if it reads after a write. */
enum { LARGEST_OFFSET = 4095, MOST_BASES = 16 };

typedef struct {
    const IRExpr *definition;
    Bool was_read;
} Base;

static struct {
    Base bases[MOST_BASES];
    UInt base_count;
    IRExpr *byte_of_read; /* NULL until it is loaded. */
} superblock;

static Bool adds_small_offset(const IRExpr *value)
{
    return ir_is_offset(value) &&
           ir_constant_value(value->Iex.Binop.arg2->Iex.Const.con) + LARGEST_OFFSET <=
               2 * LARGEST_OFFSET;
}

static const IRExpr *base_of(const Access *access)
{
    const IRExpr *value = ir_definition(access->original, access->statement, access->address);

    while (adds_small_offset(value))
        value = ir_definition(access->original, access->statement, value->Iex.Binop.arg1);
    return value;
}

/* False if an access that this superblock has recorded says as much. */
static Bool is_news(const IRExpr *definition, Bool reads)
{
    Base *base = superblock.bases;

    while (base < superblock.bases + superblock.base_count && base->definition != definition)
        base++;
    if (base < superblock.bases + superblock.base_count) {
        if (base->was_read || !reads)
            return False;
    } else if (superblock.base_count < MOST_BASES) {
        superblock.base_count++;
    } else {
        return True;
    }
    *base = (Base){definition, reads};
    return True;
}

static IRExpr *shadow_address(IRSB *out, IRExpr *address)
{
    enum { UNUSED_BITS = 8 * sizeof(Addr) - USE_ADDRESS_BITS };
    IRExpr *granule = ir_shift(out, WORD_OP(Shr), ir_shift(out, WORD_OP(Shl), address, UNUSED_BITS),
                               UNUSED_BITS + GRANULE_BITS);
    IRExpr *region = ir_shift(out, WORD_OP(Shr), granule, USE_REGION_BITS - GRANULE_BITS);
    IRExpr *entry = ir_binary(out, WORD_OP(Add), ir_word((UWord)use_shadow_offsets),
                              ir_shift(out, WORD_OP(Shl), region, __builtin_ctz(sizeof(Addr))));

    return ir_binary(out, WORD_OP(Add), granule, ir_load(out, entry, 0));
}

static void record_access(IRSB *out, IRExpr *address, Bool reads)
{
    IRExpr *place = shadow_address(out, address);
    IRExpr *use_byte =
        superblock.byte_of_read ?: ir_load(out, ir_word((UWord)&use_byte_of_read), 0);

    superblock.byte_of_read = use_byte;
    if (!reads) {
        IRExpr *wide = ir_unary(out, WORD_OP(8Uto), ir_load_as(out, Ity_I8, place));
        use_byte = ir_binary(out, WORD_OP(And),
                             ir_binary(out, WORD_OP(Or), wide, ir_word(USE_TICK_MASK)), use_byte);
    }
    ir_store(out, place, 0, ir_unary(out, sizeof(Addr) == 8 ? Iop_64to8 : Iop_32to8, use_byte));
}

/* strlen and its like round an address down, so their load can start in the block before. */
static Bool is_rounded_vector(const Access *access, const IRExpr *base)
{
    return access->size > GRANULE_BYTES && base->tag == Iex_Binop &&
           (base->Iex.Binop.op == WORD_OP(And) || base->Iex.Binop.op == WORD_OP(Or));
}

static void before_access(IRSB *out, const Access *access)
{
    /* A store-conditional's load-linked has been recorded, and a store now could make it fail. */
    if (access->is_on_stack ||
        (access->writes && access->original->stmts[access->statement]->tag == Ist_LLSC))
        return;
    const IRExpr *base = base_of(access);
    Bool reads = !access->writes || access->is_atomic;

    /* A constant is a global, unless generated code has a block's address in it. */
    if (base->tag == Iex_Const &&
        !any_block_holding(ir_constant_value(base->Iex.Const.con), &(Block){0}))
        return;
    if (access->guard) {
        record_access(out, ir_choose(out, access->guard, access->address, ir_word(0)), reads);
    } else if (reads && is_rounded_vector(access, base)) {
        for (Int offset = 0; offset < access->size; offset += GRANULE_BYTES)
            record_access(out, ir_add(out, access->address, offset), reads);
    } else if (is_news(base, reads)) {
        record_access(out, access->address, reads);
    }
}

static void at_end(IRSB *out, const IRSB *original, Instruction last)
{
    (void)out, (void)original, (void)last;
    superblock.base_count = 0;
    superblock.byte_of_read = NULL;
}

static void start(void)
{
    use_recorder_start(&recording.clock);
}

const Tracker use_tracker = {start, before_access, .at_end = at_end,
                             .system_access = use_recorder_note};
