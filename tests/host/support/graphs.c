#include "support/graphs.h"

#include <stdlib.h>

#include "core/formats/graph_reader.h"
#include "core/formats/graph_writer.h"
#include "core/formats/profile_reader.h"
#include "core/formats/profile_writer.h"
#include "core/graph/builder.h"
#include "record/scan/interior.h"
#include "support/host.h"

static BlockFacts random_block(Addr start, unsigned word_bytes)
{
    BlockFacts block = {start, one_in(2) ? 16 : random_bits(9),
                        .origin = {random_stack(), one_in(5) ? text_intern("Thing<int>") : NULL,
                                   one_in(12), .is_ignored = one_in(10)},
                        .epoch = one_in(3) ? random_bits(2) : 0};

    if (word_bytes == 8 && one_in(40))
        block.size = UINT32_MAX - 1ULL + random_below(3);
    return block;
}

static Root random_root(Addr address)
{
    Root root = {random_below(ROOT_REGISTERS + 1), .address = address};

    if (root.kind == ROOT_GLOBAL) {
        root.object = code_object("/bin/program");
        root.symbol = one_in(3) ? NULL : text_format("global%u", random_below(3));
    } else if (root.kind == ROOT_MAPPING) {
        root.context = one_in(2) ? CONTEXT_START_UP : random_stack();
    } else {
        root.thread = 1 + random_below(2);
        root.call = root.kind == ROOT_STACK && one_in(2) ? context_call(random_stack()) : NULL;
    }
    return root;
}

static void add_random_pointers(Sketch *sketch, NodeId from, unsigned most)
{
    SketchNode *node = &sketch->nodes[from];
    bool is_root = from >= sketch->block_count;
    unsigned word = sketch->word_bytes;
    Addr at = is_root ? node->root.address : ROUND_UP(node->block.start, word);

    for (unsigned left = random_below(most + 1) + is_root; left > 0; left--, at += word) {
        NodeId target =
            one_in(2) ? (from + 1) % sketch->block_count : random_below(sketch->block_count);
        const BlockFacts *block = &sketch->nodes[target].block;
        size_t inside = block->size && one_in(4) ? random_bits(33) % block->size : 0;

        at += random_bits(3) * word;
        node->pointers[node->count++] = (Pointer){
            target, !inside || block->origin.is_collectable || one_in(4),
            is_root && node->root.kind == ROOT_REGISTERS ? 0 : at, inside,
            .variable =
                is_root && one_in(4) ? text_intern(one_in(2) ? "whole" : "whole.part") : NULL};
    }
}

Sketch sketch_at_random(void)
{
    Sketch sketch = {one_in(4) ? 4 : 8,
                     .block_count = one_in(2) ? random_bits(4) : random_below(56)};
    unsigned most_pointers = 1 + random_below(3);
    Addr at = 0x1000;

    sketch.node_count = sketch.block_count + (sketch.block_count ? random_below(7) : 0);
    for (NodeId node = 0; node < sketch.block_count; node++) {
        sketch.nodes[node].block = random_block(at, sketch.word_bytes);
        at += MAX(sketch.nodes[node].block.size, 1) + (one_in(2) ? 0 : random_bits(12));
    }
    for (NodeId node = sketch.block_count; node < sketch.node_count; node++)
        sketch.nodes[node].root = random_root(8 * (1 + random_bits(28)));
    for (NodeId node = 0; node < sketch.node_count; node++)
        add_random_pointers(&sketch, node, most_pointers);
    return sketch;
}

void sketch_track(Sketch *sketch)
{
    for (NodeId id = 0; id < sketch->node_count; id++) {
        SketchNode *node = &sketch->nodes[id];

        node->has_note = id < sketch->block_count && !one_in(5);
        node->note = (Note){random_below(NOTE_KINDS), one_in(5) ? CONTEXT_UNKNOWN : random_stack(),
                            .amount = random_below(1000) * SKETCH_MOST_NODES + id,
                            .mildest = random_below(MEMCHECK_KINDS)};
        for (unsigned i = 0; i < node->count; i++)
            node->pointers[i].stored_in = one_in(3) ? CONTEXT_UNKNOWN : random_stack();
    }
}

Sketch sketch_of(const char *text)
{
    static const char kinds[] = "gtmsr";
    g_auto(GStrv) words = g_strsplit(text, " ", -1);
    Sketch sketch = {.word_bytes = 8};

    for (char **word = words; *word; word++) {
        SketchNode *node = &sketch.nodes[sketch.node_count++];
        Addr start = 0x1000 * sketch.node_count;
        char *rest = *word + 1;

        if (is_digit(**word)) {
            node->block = (BlockFacts){start, *rest == '/' ? strtoul(rest + 1, &rest, 10) : 16,
                                       .origin.context = numbered_stack(**word - '0')};
            sketch.block_count++;
        } else {
            node->root = (Root){strchr(kinds, **word) - kinds, 1, start,
                                .symbol = **word == 'g' ? text_intern("table") : NULL,
                                .context = numbered_stack(9)};
        }
        for (; *rest; node->count++) {
            bool is_firm = *rest == '>';

            node->pointers[node->count] =
                (Pointer){strtoul(rest + 1, &rest, 10), is_firm, start + 8 * node->count,
                          .inside = is_firm ? 0 : 4};
        }
    }
    return sketch;
}

static void sketch_send(const Sketch *sketch, GraphSink *sink)
{
    sink->start(sink, sketch->block_count, sketch->word_bytes);
    for (NodeId id = 0; id < sketch->node_count; id++) {
        const SketchNode *node = &sketch->nodes[id];

        if (id < sketch->block_count)
            sink->block(sink, &node->block);
        else
            sink->root(sink, &node->root);
        if (node->has_note)
            sink->note(sink, &node->note);
        for (unsigned i = 0; i < node->count; i++)
            sink->pointer(sink, &node->pointers[i]);
    }
}

Graph *sketch_build(const Sketch *sketch, Arena *arena)
{
    GraphBuilder builder = graph_builder(arena);

    sketch_send(sketch, &builder.sink);
    return graph_finish(&builder);
}

void each_random_graph(void (*check)(const Sketch *sketch, Graph *graph))
{
    for (unsigned round = 0; round < 200; round++) {
        g_auto(Arena) arena = {0};
        Sketch sketch = sketch_at_random();

        check(&sketch, sketch_build(&sketch, &arena));
        sketch = sketch_at_random();
        __lsan_disable();
        check(&sketch, sketch_build(&sketch, NULL));
        __lsan_enable();
    }
}

Graph *graph_of_list(Arena *arena, unsigned count)
{
    GraphBuilder builder = graph_builder(arena);
    GraphSink *sink = &builder.sink;
    Origin origin = {.context = numbered_stack(1)};

    sink->start(sink, count, 8);
    for (NodeId block = 0; block < count; block++) {
        Addr start = 0x1000 + 32 * (Addr)block;

        sink->block(sink, &(BlockFacts){start, 16, .origin = origin});
        sink->pointer(sink, &(Pointer){(block + 1) % count, true, .address = start});
        sink->pointer(sink, &(Pointer){block - (block > 0), true, .address = start + 8});
    }
    sink->root(sink, &(Root){ROOT_GLOBAL, .address = 8, .symbol = text_intern("list")});
    sink->pointer(sink, &(Pointer){0, true, .address = 8});
    return graph_finish(&builder);
}

static Output *out_of(GraphSink *sink)
{
    return &((Transcript *)sink)->text.out;
}

static const char *stack_text(ContextId context)
{
    return context ? view_text(view_whole(context, 0)) : "-";
}

static void note_start(GraphSink *sink, unsigned block_count, unsigned word_bytes)
{
    print(out_of(sink), "%u blocks, words of %u\n", block_count, word_bytes);
}

static void note_block(GraphSink *sink, const BlockFacts *block)
{
    print(out_of(sink), "block %lx size %zu epoch %u class %s collectable %d ignored %d from %s\n",
          block->start, block->size, block->epoch, block->origin.class ?: "-",
          block->origin.is_collectable, block->origin.is_ignored,
          stack_text(block->origin.context));
}

static void note_root(GraphSink *sink, const Root *root)
{
    print(out_of(sink), "root %lx kind %d thread %u in %s symbol %s call %lx from %s\n",
          root->address, root->kind, root->thread, root->object ? root->object->path : "-",
          root->symbol ?: "-", root->call ? root->call->address : 0, stack_text(root->context));
}

static void note_pointer(GraphSink *sink, const Pointer *pointer)
{
    print(out_of(sink), "  %lx to %u+%zu firm %d variable %s\n", pointer->address, pointer->target,
          pointer->inside, pointer->is_firm, pointer->variable ?: "-");
    if (pointer->stored_in)
        print(out_of(sink), "  stored in %s\n", stack_text(pointer->stored_in));
}

static void note_note(GraphSink *sink, const Note *note)
{
    print(out_of(sink), "note %u of %u from %s\n", note->kind, note->amount,
          stack_text(note->context));
}

Transcript transcript_start(void)
{
    return (Transcript){{note_start, note_block, note_root, note_pointer, note_note},
                        buffer_start()};
}

const char *transcript_of_sketch(const Sketch *sketch)
{
    Transcript transcript = transcript_start();

    sketch_send(sketch, &transcript.sink);
    return text_finish(&transcript.text);
}

const char *transcript_of_graph(const Graph *graph)
{
    Transcript transcript = transcript_start();

    graph_send(graph, &transcript.sink);
    return text_finish(&transcript.text);
}

ScanOptions usual_scan(void)
{
    return (ScanOptions){.heuristics = HEURISTICS_ALL,
                         .pointer_mask = ~(Addr)0,
                         .finds_classes = true,
                         .finds_pointers = true};
}

const char *transcript_of_scan(ScanOptions options)
{
    g_auto(Arena) arena = {0};
    const Graph *graph = scan_into_graph(own_process_scan, &arena, options);

    EXPECT(graph_is_valid(graph));
    return transcript_of_graph(graph);
}

Array *file_of(Profile profile, const Graph *graph)
{
    g_auto(Arena) arena = {0};
    Buffer bytes = buffer_start();

    profile_write_heading(&bytes.out, &profile.run);
    if (graph) {
        GraphWriter writer = graph_writer(
            &arena, &bytes.out,
            (FirstRows){profile.objects.first, profile.calls.first, profile.contexts.first});

        graph_send(graph, &writer.sink);
        graph_writer_finish(&writer);
        profile.walk.moment = "at the end";
    }
    profile_write_rest(&bytes.out, &profile);
    return bytes.bytes;
}

/* From a copy, so that the sanitizer sees where the bytes end. */
const char *file_read(const Array *bytes, size_t length, ProfileFile *file)
{
    __lsan_disable();
    const char *problem = profile_read(g_memdup2(bytes->elements, length) ?: "", length, file);
    __lsan_enable();
    return problem;
}

const char *file_read_graph(const ProfileFile *file, Arena *arena, Graph **graph)
{
    GraphBuilder builder = graph_builder(arena);
    const char *problem = graph_read(file, arena, &builder.sink);

    *graph = problem ? NULL : graph_finish(&builder);
    return problem;
}
