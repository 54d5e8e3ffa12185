#include "core/formats/graph_reader.h"

#include "core/base/progress.h"
#include "core/base/varint.h"
#include "core/formats/graph_format.h"

/* So that no sum of sizes can overflow. */
#define MOST_BYTES (1ULL << 62)

/* Taking a bad number sets `problem` and gives 0. */
typedef struct {
    const Profile *profile;
    GraphSink *sink;
    const uint8_t *next, *end;
    const char *problem;
    GraphCoding coding;
    Addr highest; /* Of the program's addresses. */
    unsigned block_count;
    ULong bytes;
    bool has_root;
    Array *texts;
    NoteEvidence evidence; /* For the next note. */
} Reader;

static bool require(Reader *reader, bool condition, const char *problem)
{
    if (UNLIKELY(!condition && !reader->problem))
        reader->problem = problem;
    return !reader->problem;
}

static inline ULong take(Reader *reader, ULong most)
{
    ULong number;
    bool is_whole = varint_take(&reader->next, reader->end, &number);

    return require(reader, is_whole && number <= most, "a number is out of range") ? number : 0;
}

static Addr take_address_from(Reader *reader, Addr from)
{
    return (from + (Addr)varint_unfold_sign(take(reader, ~0ULL))) & reader->highest;
}

static const char *take_text(Reader *reader, ULong number)
{
    if (number == array_size(reader->texts) + 1) {
        size_t length = take(reader, GRAPH_LONGEST_TEXT);

        if (!require(reader, length <= (size_t)(reader->end - reader->next), "a name is cut short"))
            return NULL;
        /* The second time cuts it at any NUL. */
        array_add(reader->texts, &(const char *){text_intern(
                                     text_intern_part((const char *)reader->next, length))});
        reader->next += length;
    }
    return require(reader, number <= array_size(reader->texts), "a name is not known") && number
               ? *ARRAY_AT(const char *, reader->texts, number - 1)
               : NULL;
}

static ContextId take_context(Reader *reader)
{
    Rows rows = reader->profile->contexts;
    ContextId number = take(reader, rows.end - rows.first + CONTEXT_FIRST_CALL - 1);

    return context_is_root(number) ? number : number - CONTEXT_FIRST_CALL + rows.first;
}

static void read_start(Reader *reader, size_t all_bytes)
{
    reader->block_count = take(reader, MIN(all_bytes, INT32_MAX));
    unsigned word_bytes = take(reader, sizeof(Addr));

    if (!require(reader, word_bytes == 4 || word_bytes == 8, "its words have no usual size"))
        return;
    reader->coding.word_bytes = word_bytes;
    reader->highest = word_bytes == 4 ? UINT32_MAX : ~(Addr)0;
    reader->sink->start(reader->sink, reader->block_count, word_bytes);
}

static void read_block(Reader *reader, ULong flags)
{
    GraphCoding *coding = &reader->coding;
    BlockFacts block = coding->block;
    Addr step = flags & BLOCK_HAS_STEP ? take(reader, reader->highest) : coding->step;

    require(reader, !coding->blocks_done || step >= MAX(block.size, 1), "two blocks overlap");
    require(reader, step <= reader->highest - block.start, "a block lies beyond all memory");
    block.start += step;
    if (flags & BLOCK_HAS_SIZE)
        block.size = take(reader, reader->highest & (MOST_BYTES - 1));
    if (flags & BLOCK_HAS_ORIGIN) {
        block.origin.context = take_context(reader);
        ULong more = take(reader, ~0ULL);
        block.origin.class = take_text(reader, more >> ORIGIN_BITS);
        block.origin.is_collectable = more & ORIGIN_IS_COLLECTABLE;
        block.origin.is_ignored = more & ORIGIN_IS_IGNORED;
        block.epoch = more & ORIGIN_HAS_EPOCH ? take(reader, UINT32_MAX) : block.epoch;
    }
    require(reader, block.origin.context >= CONTEXT_ROOT, "a block has no stack");
    require(reader, (reader->bytes += block.size) <= MOST_BYTES, "its blocks are too large");
    if (!require(reader, coding->blocks_done < reader->block_count, "it has too many blocks"))
        return;
    progress("reading the graph", coding->blocks_done, reader->block_count);
    coding_pass_block(coding, &block);
    reader->sink->block(reader->sink, &block);
}

static void take_details(Reader *reader, Root *root)
{
    Rows objects = reader->profile->objects;
    Rows calls = reader->profile->calls;

    root->kind = take(reader, ROOT_REGISTERS);
    root->thread = take(reader, UINT32_MAX);
    unsigned object = take(reader, objects.end - objects.first);
    unsigned call = take(reader, calls.end - calls.first);
    root->object = object ? object_by_id(objects.first + object - 1) : NULL;
    root->call = call ? call_by_id(calls.first + call - 1) : NULL;
    root->context = take_context(reader);
    root->symbol = take_text(reader, take(reader, ~0ULL));
    require(reader, !root->call || root->call->address, "a frame is in no function");
    require(reader, root->kind != ROOT_MAPPING || root->context >= CONTEXT_ROOT,
            "a mapping has no stack");
}

static void read_root(Reader *reader, ULong flags)
{
    Root root = reader->coding.root;

    root.address = flags & ROOT_HAS_STEP ? take_address_from(reader, reader->coding.next_word)
                                         : reader->coding.next_word & reader->highest;
    if (flags & ROOT_HAS_DETAILS)
        take_details(reader, &root);
    if (!require(reader, reader->coding.blocks_done == reader->block_count, "blocks are missing"))
        return;
    reader->has_root = true;
    coding_pass_root(&reader->coding, &root);
    reader->sink->root(reader->sink, &root);
}

static bool lies_in_block(const GraphCoding *coding, Addr word)
{
    return coding->blocks_done && word >= coding->next_word && word >= coding->block.start &&
           word % coding->word_bytes == 0 &&
           (word - coding->block.start) / coding->word_bytes <= UINT32_MAX;
}

static void read_pointer(Reader *reader, unsigned tag, ULong jump)
{
    GraphCoding *coding = &reader->coding;
    ULong target = coding->target + (ULong)varint_unfold_sign(jump);
    Pointer pointer = {target, true, .address = coding->next_word + tag * coding->word_bytes,
                       .stored_in = coding->stored_in};

    if (tag == TAG_ANY_POINTER) {
        pointer.address = take_address_from(reader, coding->next_word);
        ULong more = take(reader, ~0ULL);
        pointer.inside = more >> POINTER_BITS;
        pointer.is_firm = (more & POINTER_IS_FIRM) || !pointer.inside;
        if (more & POINTER_HAS_VARIABLE)
            pointer.variable = take_text(reader, take(reader, ~0ULL));
    }
    require(reader, target < reader->block_count, "a pointer leads to no block");
    if (!require(reader, reader->has_root || lies_in_block(coding, pointer.address),
                 "a pointer lies in no block"))
        return;
    coding_pass_pointer(coding, &pointer);
    reader->sink->pointer(reader->sink, &pointer);
}

static ContextId take_context_or_none(Reader *reader)
{
    ContextId context = take_context(reader);

    return context < CONTEXT_ROOT ? CONTEXT_UNKNOWN : context;
}

/* False if the kind is not one of evidence. */
static bool take_evidence(NoteEvidence *evidence, ULong kind, const Note *note)
{
    if (kind == NOTE_OF_GRADE) {
        evidence->since = note->context;
        evidence->grade = note->amount < GRADES ? note->amount : GRADE_NONE;
    } else if (kind == NOTE_OF_RELEASES) {
        evidence->releases = note->context;
        evidence->line = note->amount;
    } else if (kind == NOTE_OF_HOLDER) {
        evidence->holder = note->context;
        evidence->offset = note->amount;
    }
    return kind >= NOTE_OF_GRADE && kind <= NOTE_OF_HOLDER;
}

/* A kind that a later release has added is passed over. */
static void read_note(Reader *reader)
{
    ULong kind = take(reader, ~0ULL);
    Note note = {kind, .context = take_context_or_none(reader)};

    note.amount = take(reader, UINT32_MAX);
    unsigned details = take(reader, (UINT8_MAX + 1) * MEMCHECK_KINDS - 1);
    note.passed = details / MEMCHECK_KINDS;
    note.mildest = details % MEMCHECK_KINDS;
    note.others = take(reader, UINT16_MAX);
    if (!require(reader, reader->coding.blocks_done && !reader->has_root,
                 "a note is on no block") ||
        take_evidence(&reader->evidence, kind, &note))
        return;
    note.evidence = reader->evidence;
    reader->evidence = (NoteEvidence){0};
    if (kind < NOTE_KINDS)
        reader->sink->note(reader->sink, &note);
}

static void read_items(Reader *reader)
{
    while (reader->next < reader->end && !reader->problem) {
        ULong first = take(reader, ~0ULL);
        unsigned tag = first & ((1 << TAG_BITS) - 1);

        if (tag != TAG_NODE)
            read_pointer(reader, tag, first >> TAG_BITS);
        else if (first >> TAG_BITS & NODE_IS_ROOT)
            read_root(reader, first >> TAG_BITS);
        else if (first >> TAG_BITS == ITEM_IS_NOTE)
            read_note(reader);
        else if (first >> TAG_BITS == ITEM_IS_STORE)
            reader->coding.stored_in = take_context_or_none(reader);
        else
            read_block(reader, first >> TAG_BITS);
    }
}

const char *graph_read(const ProfileFile *file, Arena *arena, GraphSink *sink)
{
    Reader reader = {&file->profile, sink, .texts = NEW_ARRAY_IN(arena, const char *)};
    size_t all_bytes = 0;

    for (size_t i = 0; i < array_size(file->graph_data); i++)
        all_bytes += ARRAY_AT(DataPiece, file->graph_data, i)->length;
    for (size_t i = 0; i < array_size(file->graph_data) && !reader.problem; i++) {
        const DataPiece *piece = ARRAY_AT(DataPiece, file->graph_data, i);

        reader.next = piece->bytes;
        reader.end = piece->bytes + piece->length;
        if (require(&reader, graph_checksum(piece->bytes, piece->length) == piece->checksum,
                    "its checksum is wrong") &&
            i == 0)
            read_start(&reader, all_bytes);
        read_items(&reader);
    }
    require(&reader, reader.highest && reader.coding.blocks_done == reader.block_count,
            "blocks are missing");
    return reader.problem ? text_format("has a damaged graph: %s. Copy it again, in binary mode",
                                        reader.problem)
                          : NULL;
}
