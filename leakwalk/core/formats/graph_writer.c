#include "core/formats/graph_writer.h"

#include "core/base/varint.h"

/* A piece ends with an item, of which the largest has one text. */
enum { PIECE_BYTES = 1 << 18, LARGEST_ITEM = GRAPH_LONGEST_TEXT + 16 * VARINT_MOST_BYTES };

void graph_writer_finish(GraphWriter *writer)
{
    size_t length = writer->next - writer->piece;

    if (!length)
        return;
    print(writer->out, "data %zu 0x%x\n", length, graph_checksum(writer->piece, length));
    *writer->next = '\n';
    writer->out->write(writer->out, (const char *)writer->piece, length + 1);
    writer->next = writer->piece;
}

static inline void put(GraphWriter *writer, ULong number)
{
    writer->next = varint_put(writer->next, number);
}

static inline void start_item(GraphWriter *writer, unsigned tag, ULong rest)
{
    if (UNLIKELY(writer->next >= writer->piece + PIECE_BYTES))
        graph_writer_finish(writer);
    put(writer, rest << TAG_BITS | tag);
}

/* Addresses wrap as the program's do. */
static ULong difference(Addr to, Addr from)
{
    return varint_fold_sign((long)(to - from));
}

/* 0 for none. The first use of a text has the next number, and the text follows the varint. */
static void put_text(GraphWriter *writer, const char *text, unsigned flags, unsigned flag_bits)
{
    bool is_new = false;
    ULong number = text ? hash_number(&writer->texts, (uintptr_t)text, &is_new) + 1 : 0;

    put(writer, number << flag_bits | flags);
    if (is_new) {
        size_t length = MIN(strlen(text), GRAPH_LONGEST_TEXT);

        put(writer, length);
        writer->next = (uint8_t *)memcpy(writer->next, text, length) + length;
    }
}

static void put_context(GraphWriter *writer, ContextId context)
{
    put(writer,
        context_is_root(context) ? context : context - writer->first.context + CONTEXT_FIRST_CALL);
}

static void start(GraphSink *sink, unsigned block_count, unsigned word_bytes)
{
    GraphWriter *writer = (GraphWriter *)sink;

    writer->coding.word_bytes = word_bytes;
    put(writer, block_count);
    put(writer, word_bytes);
}

static void write_block(GraphSink *sink, const BlockFacts *block)
{
    GraphWriter *writer = (GraphWriter *)sink;
    const BlockFacts *before = &writer->coding.block;
    bool has_step = block->start - before->start != writer->coding.step;
    bool has_epoch = block->epoch != before->epoch;
    bool has_origin = has_epoch || origins_differ(&block->origin, &before->origin);

    start_item(writer, TAG_NODE,
               has_step * BLOCK_HAS_STEP | (block->size != before->size) * BLOCK_HAS_SIZE |
                   has_origin * BLOCK_HAS_ORIGIN);
    if (has_step)
        put(writer, block->start - before->start);
    if (block->size != before->size)
        put(writer, block->size);
    if (has_origin) {
        put_context(writer, block->origin.context);
        put_text(writer, block->origin.class,
                 block->origin.is_collectable * ORIGIN_IS_COLLECTABLE |
                     block->origin.is_ignored * ORIGIN_IS_IGNORED | has_epoch * ORIGIN_HAS_EPOCH,
                 ORIGIN_BITS);
    }
    if (has_epoch)
        put(writer, block->epoch);
    coding_pass_block(&writer->coding, block);
}

static void write_root(GraphSink *sink, const Root *root)
{
    GraphWriter *writer = (GraphWriter *)sink;
    const Root *before = &writer->coding.root;
    bool has_step = root->address != writer->coding.next_word;
    bool has_details = root->kind != before->kind || root->thread != before->thread ||
                       root->object != before->object || root->symbol != before->symbol ||
                       root->call != before->call || root->context != before->context;

    start_item(writer, TAG_NODE,
               NODE_IS_ROOT | has_step * ROOT_HAS_STEP | has_details * ROOT_HAS_DETAILS);
    if (has_step)
        put(writer, difference(root->address, writer->coding.next_word));
    if (has_details) {
        put(writer, root->kind);
        put(writer, root->thread);
        put(writer, root->object ? root->object->id - writer->first.object + 1 : 0);
        put(writer, root->call ? root->call->id - writer->first.call + 1 : 0);
        put_context(writer, root->context);
        put_text(writer, root->symbol, 0, 0);
    }
    coding_pass_root(&writer->coding, root);
}

static void write_pointer(GraphSink *sink, const Pointer *pointer)
{
    GraphWriter *writer = (GraphWriter *)sink;
    GraphCoding *coding = &writer->coding;
    Addr gap = pointer->address - coding->next_word;
    ULong jump = varint_fold_sign((Long)pointer->target - coding->target);

    if (UNLIKELY(pointer->stored_in != coding->stored_in)) {
        start_item(writer, TAG_NODE, ITEM_IS_STORE);
        put_context(writer, coding->stored_in = pointer->stored_in);
    }
    if (LIKELY(gap < TAG_ANY_POINTER * coding->word_bytes && !(gap & (coding->word_bytes - 1)) &&
               !pointer->inside && !pointer->variable)) {
        start_item(writer, gap >> __builtin_ctz(coding->word_bytes), jump);
    } else {
        start_item(writer, TAG_ANY_POINTER, jump);
        put(writer, difference(pointer->address, coding->next_word));
        put(writer, (ULong)pointer->inside << POINTER_BITS | pointer->is_firm * POINTER_IS_FIRM |
                        (pointer->variable ? POINTER_HAS_VARIABLE : 0));
        if (pointer->variable)
            put_text(writer, pointer->variable, 0, 0);
    }
    coding_pass_pointer(coding, pointer);
}

static void put_note(GraphWriter *writer, unsigned kind, const Note *note)
{
    start_item(writer, TAG_NODE, ITEM_IS_NOTE);
    put(writer, kind);
    put_context(writer, note->context);
    put(writer, note->amount);
    put(writer, note->passed * MEMCHECK_KINDS + note->mildest);
    put(writer, note->others);
}

static void put_evidence(GraphWriter *writer, unsigned kind, ContextId context, uint32_t amount)
{
    if (context || amount)
        put_note(writer, kind, &(Note){.context = context, .amount = amount});
}

static void write_note(GraphSink *sink, const Note *note)
{
    GraphWriter *writer = (GraphWriter *)sink;
    const NoteEvidence *evidence = &note->evidence;

    put_evidence(writer, NOTE_OF_GRADE, evidence->since, evidence->grade);
    put_evidence(writer, NOTE_OF_RELEASES, evidence->releases, evidence->line);
    put_evidence(writer, NOTE_OF_HOLDER, evidence->holder, evidence->offset);
    put_note(writer, note->kind, note);
}

GraphWriter graph_writer(Arena *arena, Output *out, FirstRows first)
{
    uint8_t *piece = NEW_IN(arena, uint8_t, PIECE_BYTES + LARGEST_ITEM);

    return (GraphWriter){{start, write_block, write_root, write_pointer, write_note},
                         out,
                         first,
                         .texts.arena = arena,
                         .piece = piece,
                         .next = piece};
}
