/* The profile file, from its writer to its reader. */
#include "core/answers/retainers.h"
#include "core/answers/why.h"
#include "core/formats/graph_format.h"
#include "core/formats/massif.h"
#include "record/heap/recording.h"
#include "record/stacks/context_tree.h"
#include "support/graphs.h"
#include "support/heap.h"

static const char awkward[] = "- %20\t\r\n#\"\xff-";

static ContextId any_stack(void)
{
    const ContextId unusual[] = {
        STACK_UNDER(CONTEXT_CUT, "in@dir/a.h:1|lined in /lib/a.so", "? in -"),
        STACK(awkward),
        CONTEXT_START_UP,
        context_child(random_stack(), (CallKey){code_at("f") + 1, code_at("left"), CALL_LEFT}),
        context_child(random_stack(), (CallKey){code_at("g") + 1, 0, CALL_SIGNAL}),
        context_child(CONTEXT_ROOT, (CallKey){0})};

    return one_in(2) ? random_stack() : unusual[random_below(COUNT_OF(unusual))];
}

static Profile record_a_run(unsigned steps)
{
    Addr held[20] = {0};

    heap_start();
    heap_ledger.counts_frees = true;
    while (steps--) {
        Addr *one = &held[random_below(COUNT_OF(held))];

        if (*one)
            heap_free(*one, any_stack());
        *one = *one ? 0 : heap_malloc(random_bits(16), any_stack());
    }
    return recording_profile(PART_MEASURES | PART_SNAPSHOTS);
}

TEST(a_profile_that_is_read_gives_the_same_files_again)
{
    Profile profile = record_a_run(300);
    CodeObject *object = code_object("/lib/a.so");
    ProfileFile file;

    profile.run.command = profile.run.options = profile.walk.failure = "a %20 - b";
    object->soname = awkward;
    object->identity = (ObjectIdentity){"ab12", "a.debug", ~0U, 7};
    object->file_offset = ~0ULL;
    g_autoptr(Array) bytes = file_of(profile, NULL);
    EXPECT_TEXT(file_read(bytes, bytes->count, &file), NULL);

    g_autoptr(Array) again = file_of(file.profile, NULL);
    g_assert_cmpmem(again->elements, again->count, bytes->elements, bytes->count);
    massif_threshold = 0;
    EXPECT_TEXT(PRINTED(massif_write, &file.profile), PRINTED(massif_write, &profile));
    EXPECT_TEXT(object_by_id(file.profile.objects.first + object->id)->soname, awkward);
    for (Measure measure = 0; measure < MEASURE_FIRST_KIND; measure++)
        EXPECT_TEXT(text_share(usage_total(file.profile.measures[measure])),
                    text_share(usage_total(profile.measures[measure])));
    profile_destroy(&profile);
}

static Array *file_with(const Graph *graph)
{
    Profile profile = recording_profile(PART_MEASURES | PART_SNAPSHOTS);
    Array *bytes = file_of(profile, graph);

    profile_destroy(&profile);
    return bytes;
}

TEST(a_graph_comes_back_from_its_file_whole)
{
    enum { GRAPHS = 100 };
    static Sketch sketches[GRAPHS];
    Array *files[GRAPHS];
    g_auto(Arena) arena = {0};
    ProfileFile file;
    Graph *graph;

    /* All are written first, since each that is read adds to the tables that a file holds. */
    heap_start();
    for (unsigned i = 0; i < GRAPHS; i++) {
        sketches[i] = sketch_at_random();
        if (i % 2)
            sketch_track(&sketches[i]);
        files[i] = file_with(sketch_build(&sketches[i], &arena));
    }
    for (unsigned i = 0; i < GRAPHS; i++) {
        EXPECT_TEXT(file_read(files[i], files[i]->count, &file), NULL);
        EXPECT_TEXT(file_read_graph(&file, &arena, &graph), NULL);
        EXPECT_TEXT(transcript_of_graph(graph), transcript_of_sketch(&sketches[i]));
        array_delete(files[i]);
    }
}

TEST(a_large_graph_is_saved_in_pieces)
{
    enum { BLOCKS = 100000 };
    g_auto(Arena) arena = {0};
    ProfileFile file;
    Graph *graph;

    heap_start();
    const Graph *list = graph_of_list(&arena, BLOCKS);
    g_autoptr(Array) bytes = file_with(list);
    EXPECT_TEXT(file_read(bytes, bytes->count, &file), NULL);
    EXPECT_TEXT(file_read_graph(&file, &arena, &graph), NULL);
    EXPECT(array_size(file.graph_data) > 1 && graph->edges.count == list->edges.count);
    g_assert_cmpmem(graph->blocks, BLOCKS * sizeof(GraphBlock), list->blocks,
                    BLOCKS * sizeof(GraphBlock));
    g_assert_cmpmem(graph->holder, BLOCKS * sizeof(NodeId), list->holder, BLOCKS * sizeof(NodeId));
}

TEST(a_file_that_is_cut_anywhere_is_called_truncated)
{
    g_auto(Arena) arena = {0};
    Profile profile = record_a_run(2);
    Sketch sketch = sketch_of("1>1 2 g>0");
    ProfileFile file;

    profile_destroy(&profile);
    g_autoptr(Array) bytes = file_with(sketch_build(&sketch, &arena));
    EXPECT_TEXT(file_read(bytes, 0, &file), "is empty");
    for (size_t length = strlen("leakwalk-profile 2"); length < bytes->count - 1; length++)
        EXPECT_LIKE(file_read(bytes, length, &file), "is truncated*");
}

static void ask_everything(const Graph *graph)
{
    Retention retention = retention_compute(graph);
    Retainers retainers = retainers_find(graph, &retention, 5);

    EXPECT(*PRINTED(retainers_print, graph, &retainers));
    EXPECT(*PRINTED(why_print, graph, &(Question){ABOUT_FUNCTION, .function = "*"}));
    EXPECT(*PRINTED(why_print, graph, &(Question){ABOUT_PICKS, .count = 5}));
}

/* The checksum is put right, or else the damage would reach nothing. */
TEST(a_damaged_graph_is_refused_or_can_be_asked_anything)
{
    g_auto(Arena) arena = {0};
    Sketch sketch = sketch_at_random();
    unsigned accepted = 0;
    ProfileFile file;
    Graph *graph;

    heap_start();
    while (sketch.block_count > 15 || sketch.node_count < sketch.block_count + 5)
        sketch = sketch_at_random();
    g_autoptr(Array) bytes = file_with(sketch_build(&sketch, &arena));
    EXPECT_TEXT(file_read(bytes, bytes->count, &file), NULL);
    DataPiece *piece = array_last(file.graph_data);
    const DataPiece whole = *piece;
    piece->checksum++;
    EXPECT_LIKE(file_read_graph(&file, &arena, &graph), "*checksum is wrong*");
    for (unsigned round = 0; round < 1500; round++, arena_clear(&arena)) {
        size_t length = one_in(10) ? 1 + random_below(whole.length) : whole.length;
        g_autofree uint8_t *data = g_memdup2(whole.bytes, length);

        do
            data[random_below(length)] ^= one_in(2) ? 1U << random_below(8) : random_below(256);
        while (one_in(3));
        *piece = (DataPiece){data, length, graph_checksum(data, length)};
        if (!file_read_graph(&file, &arena, &graph)) {
            EXPECT(graph_is_valid(graph));
            ask_everything(graph);
            accepted++;
        }
    }
    EXPECT(accepted > 100 && accepted < 1400);
}

/* Reads the smallest whole file, with more records before its snapshot. */
static const char *problem_with(unsigned version, const char *records)
{
    g_auto(Buffer) text = buffer_start();
    ProfileFile file;

    print(&text.out,
          "leakwalk-profile %u\nrun amd64 1 B blocks a -\n%s\nmeasure live\nmeasure peak\n"
          "measure total\nmeasure temporary\nsnapshot totals 0 0 0 0\nend\n",
          version, records);
    return file_read(text.bytes, text.bytes->count, &file);
}

TEST(a_record_out_of_place_is_named)
{
    const char *const cases[][2] = {
        {"place - 0x10", "*line 3: a place with names needs an object"},
        {"place 0 0x10", "*nothing before it has the number 0"},
        {"frame f - - 1", "*after a place"},
        {"share whole 1 1", "*must follow a measure"},
        {"now whole 1", "*must follow a snapshot"},
        {"measure live", "*line 4: this measure has come before"},
        {"measure freed\nshare whole 4611686018427387904 1", "*'1' is not a number from 0 to 0"},
        {"run amd64 1 B blocks a%0 -", "*a % is not followed by a character's code"},
        {"run mips 1 B blocks a -", "*'mips' has no meaning here"},
        {"chain definite 1 1 1 - - 0 0 whole", "*must follow a walk"},
        {"end", "*missing before it"}};

    for (unsigned i = 0; i < COUNT_OF(cases); i++)
        EXPECT_LIKE(problem_with(1, cases[i][0]), cases[i][1]);
    EXPECT_LIKE(problem_with(2, "data 1 0x0\nab"), "*not as many as it says*");
}

TEST(what_a_later_release_adds_is_passed_over_from_format_2_on)
{
    const char *const additions[] = {"colour red", "measure colour\nshare whole 1 1",
                                     "measure freed by-hand"};

    for (unsigned i = 0; i < COUNT_OF(additions); i++) {
        EXPECT_LIKE(problem_with(1, additions[i]), "is damaged at line 3*");
        EXPECT_TEXT(problem_with(2, additions[i]), NULL);
    }
}
