#include "valgrind/track/pointers/liveness.h"

#include "core/base/containers.h"

enum { MOST_SUCCESSORS = 2, MOST_VISITED = 48 };

/* What a superblock does. Slots are numbered from the registers' values at its start. */
typedef struct {
    HashNode node; /* Keyed by code address. */
    Locations reads, writes;
    Addr successors[MOST_SUCCESSORS]; /* After a call, the second is the callee. */
    Short sp_words;                   /* How far it raises the stack pointer. */
    Short frame_words;                /* Where it puts ARCH_ALT_FP, from the stack pointer. */
    Bool calls, jumps_indirectly, makes_frame;
} Summary;

static HashTable summaries;

/* A temporary that is a register's first value plus a constant. */
typedef struct {
    Int base; /* Or 0. */
    Word offset;
} Sum;

typedef struct {
    const IRSB *block;
    Sum *sums; /* By temporary. */
    Summary *summary;
    Word sp_offset;
} Reading;

static Sum sum_of(const Reading *reading, const IRExpr *value)
{
    if (value->tag == Iex_RdTmp)
        return reading->sums[value->Iex.RdTmp.tmp];
    if (value->tag == Iex_Get)
        return (Sum){value->Iex.Get.offset, 0};
    if (!ir_is_offset(value))
        return (Sum){0};
    Sum sum = sum_of(reading, value->Iex.Binop.arg1); /* That is an atom. */
    Word constant = (Word)ir_constant_value(value->Iex.Binop.arg2->Iex.Const.con);
    sum.offset += value->Iex.Binop.op == WORD_OP(Add) ? constant : -constant;
    return sum;
}

static UInt register_bit(Int offset)
{
    UWord number = (UWord)(offset - ARCH_FIRST_GENERAL) / sizeof(Addr);

    return number < ARCH_GENERAL_COUNT ? 1U << number : 0;
}

static Locations slot_location(Sum address)
{
    static const Int bases[LOCATION_KINDS] = {ARCH_NO_REGISTER, ARCH_SP, ARCH_FP, ARCH_ALT_FP};
    Locations locations = {0};

    for (LocationKind kind = ABOVE_SP; kind < LOCATION_KINDS; kind++)
        locations.bits[kind] = address.base == bases[kind] ? slot_bit(kind, address.offset) : 0;
    return locations;
}

static void note_use(Summary *summary, Locations locations, Bool writes)
{
    for (LocationKind kind = 0; kind < LOCATION_KINDS; kind++) {
        if (writes)
            summary->writes.bits[kind] |= locations.bits[kind];
        else
            summary->reads.bits[kind] |= locations.bits[kind] & ~summary->writes.bits[kind];
    }
}

/* Whether a load is an epilogue's pop. That restores a caller's register, and is no use of it. An
 * argument's slot stays above the stack pointer. */
static Bool is_restored(const Reading *reading, Int load, Sum slot)
{
    const IRSB *block = reading->block;
    IRTemp loaded = block->stmts[load]->Ist.WrTmp.tmp;
    Bool raises_sp = False;
    Bool goes_to_register = False;

    for (Int i = load + 1; i < block->stmts_used; i++) {
        const IRStmt *put = block->stmts[i];

        if (put->tag != Ist_Put)
            continue;
        raises_sp |= put->Ist.Put.offset == ARCH_SP;
        goes_to_register |= register_bit(put->Ist.Put.offset) &&
                            put->Ist.Put.data->tag == Iex_RdTmp &&
                            put->Ist.Put.data->Iex.RdTmp.tmp == loaded;
    }
    return goes_to_register && raises_sp && block->jumpkind != Ijk_Call &&
           (slot.base != ARCH_SP || slot.offset < reading->sp_offset);
}

static void work_out_sums(Reading *reading)
{
    for (Int i = 0; i < reading->block->stmts_used; i++) {
        const IRStmt *statement = reading->block->stmts[i];

        if (statement->tag == Ist_WrTmp)
            reading->sums[statement->Ist.WrTmp.tmp] = sum_of(reading, statement->Ist.WrTmp.data);
        if (statement->tag == Ist_Put && statement->Ist.Put.offset == ARCH_SP) {
            Sum sum = sum_of(reading, statement->Ist.Put.data);

            reading->sp_offset = sum.base == ARCH_SP ? sum.offset : reading->sp_offset;
        }
    }
}

static void read_statement(Reading *reading, Int number)
{
    const IRStmt *statement = reading->block->stmts[number];
    Summary *summary = reading->summary;

    if (statement->tag == Ist_WrTmp) {
        const IRExpr *value = statement->Ist.WrTmp.data;

        if (value->tag == Iex_Get && value->Iex.Get.ty == IR_WORD) {
            note_use(summary, (Locations){{register_bit(value->Iex.Get.offset)}}, False);
        } else if (value->tag == Iex_Load &&
                   sizeofIRType(value->Iex.Load.ty) >= (Int)sizeof(Addr)) {
            Sum address = sum_of(reading, value->Iex.Load.addr);
            Locations slot = slot_location(address);

            if (!locations_are_empty(slot) && !is_restored(reading, number, address))
                note_use(summary, slot, False);
        }
    } else if (statement->tag == Ist_Put) {
        Sum sum = sum_of(reading, statement->Ist.Put.data);

        note_use(summary, (Locations){{register_bit(statement->Ist.Put.offset)}}, True);
        if (statement->Ist.Put.offset == ARCH_ALT_FP) {
            summary->makes_frame = sum.base == ARCH_SP;
            summary->frame_words = (Short)(sum.offset / (Word)sizeof(Addr));
        }
    } else if (statement->tag == Ist_Store) {
        note_use(summary, slot_location(sum_of(reading, statement->Ist.Store.addr)), True);
    } else if (statement->tag == Ist_Exit && statement->Ist.Exit.jk == Ijk_Boring) {
        summary->successors[1] = ir_constant_value(statement->Ist.Exit.dst);
    }
}

void liveness_note_block(const IRSB *block, Instruction last)
{
    Summary summary = {.node.key = ir_start_address(block)};
    Reading reading = {block, ir_array_by_temp(block, sizeof(Sum)), &summary, 0};
    Addr next = block->next->tag == Iex_Const ? ir_constant_value(block->next->Iex.Const.con) : 0;

    work_out_sums(&reading);
    for (Int i = 0; i < block->stmts_used; i++)
        read_statement(&reading, i);
    summary.calls =
        last.length && ir_is_plain_jump(block->jumpkind) && arch_is_call(last, block->jumpkind);
    summary.jumps_indirectly = !next && block->jumpkind != Ijk_Ret;
    summary.successors[0] = summary.calls ? last.address + last.length : next;
    summary.successors[1] = summary.calls ? next : summary.successors[1];
    summary.sp_words = (Short)((reading.sp_offset + (summary.calls ? (Word)ARCH_CALL_BYTES : 0)) /
                               (Word)sizeof(Addr));
    *HASH_NODE(Summary, summaries, summary.node.key) = summary;
}

/* On ARM a result is also the first argument, so it can be passed on with no instruction. This is
 * what a search makes of a call that is reached with the result unwritten. */
typedef enum {
    CALLS_IGNORED,
    CALLS_SEARCHED, /* It is live if the callee reads it. */
    CALLS_READ,     /* As does an indirect jump, which may be a call. */
} CallRule;

static Locations search_from(Addr address, CallRule rule);

static Bool passes_result_on(const Summary *summary, CallRule rule)
{
    static const Int arguments[] = {ARCH_ARGUMENTS};
    Addr callee = summary->successors[1];

    if (arguments[0] != ARCH_RESULT || rule == CALLS_IGNORED)
        return False;
    if (rule == CALLS_READ)
        return summary->calls || summary->jumps_indirectly;
    return summary->calls && (!hash_find(&summaries, callee) ||
                              search_from(callee, CALLS_READ).bits[IN_REGISTER] & RESULT_BIT);
}

/* A superblock to visit. Slots are numbered as at the start of the search. */
typedef struct {
    Addr address;
    Locations unwritten;
    Int sp_words, frame_words;
    Bool has_frame; /* It has passed a prologue, after which arguments are read by way of that. */
} Visit;

static UInt shifted(UInt slots, Int words)
{
    return words >= SLOTS_OF_A_KIND || words <= -SLOTS_OF_A_KIND ? 0
           : words >= 0                                          ? slots << words
                                                                 : slots >> -words;
}

static Locations from_start(Locations locations, const Visit *visit)
{
    locations.bits[ABOVE_SP] = shifted(locations.bits[ABOVE_SP], visit->sp_words);
    if (visit->has_frame)
        locations.bits[ABOVE_SP] |= shifted(locations.bits[ABOVE_ALT_FP], visit->frame_words);
    return locations;
}

static void pass_through(const Summary *summary, Visit *visit, CallRule rule, Locations *live)
{
    Locations reads = from_start(summary->reads, visit);
    Locations writes = from_start(summary->writes, visit);

    for (LocationKind kind = 0; kind < LOCATION_KINDS; kind++) {
        live->bits[kind] |= reads.bits[kind] & visit->unwritten.bits[kind];
        visit->unwritten.bits[kind] &= ~writes.bits[kind];
    }
    if (summary->writes.bits[IN_REGISTER] & register_bit(ARCH_ALT_FP)) {
        visit->has_frame = summary->makes_frame;
        visit->frame_words = visit->sp_words + summary->frame_words;
    }
    visit->sp_words += summary->sp_words;
    if (visit->unwritten.bits[IN_REGISTER] & RESULT_BIT && passes_result_on(summary, rule))
        live->bits[IN_REGISTER] |= RESULT_BIT;
    if (summary->calls)
        visit->unwritten.bits[IN_REGISTER] &= ARCH_PRESERVED_MASK;
}

/* Breadth first, so each superblock is met on a short path, which has written least. */
static Locations search_from(Addr address, CallRule rule)
{
    Visit queue[MOST_VISITED] = {{address, .unwritten = {{~0U, ~0U, ~0U, ~0U}}}};
    Locations live = {0};

    for (UInt done = 0, count = 1; done < count; done++) {
        const Summary *summary = hash_find(&summaries, queue[done].address);
        Visit visit = queue[done];

        if (!summary)
            continue;
        pass_through(summary, &visit, rule, &live);
        for (UInt i = 0; i < (summary->calls ? 1 : MOST_SUCCESSORS); i++) {
            UInt seen = 0;

            visit.address = summary->successors[i];
            while (seen < count && queue[seen].address != visit.address)
                seen++;
            if (visit.address && seen == count && count < MOST_VISITED)
                queue[count++] = visit;
        }
    }
    return live;
}

typedef struct {
    HashNode node;
    Locations live;
    UInt asked, summaries_then;
} CachedResult;

/* Code that is translated later can add paths, but seldom does. So the search is repeated the first
 * few times, and then only when the number of questions has doubled. */
Locations liveness_at(Addr address)
{
    enum { ALWAYS_SEARCHED = 4 };
    static CachedTable all;
    CachedResult *cached = CACHED_NODE(CachedResult, all, address);

    cached->asked++;
    if (cached->summaries_then != summaries.count &&
        (cached->asked <= ALWAYS_SEARCHED || !(cached->asked & (cached->asked - 1)))) {
        cached->summaries_then = summaries.count;
        cached->live = search_from(address, CALLS_SEARCHED);
    }
    return cached->live;
}

Bool liveness_examines_result(Addr return_address)
{
    return (search_from(return_address, CALLS_IGNORED).bits[IN_REGISTER] & RESULT_BIT) != 0;
}
