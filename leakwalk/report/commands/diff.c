/* Addresses mean nothing from one run to the next, so sites are matched by name. Where both runs
 * had the same build of an object, that is the line. Otherwise lines and offsets may have moved,
 * and it is the function and its file, or with no symbol the whole object. */
#include "core/blame/labels.h"
#include "core/blame/names.h"
#include "core/blame/ranking.h"
#include "report/commands/commands.h"

typedef struct {
    const Input *inputs;
    GHashTable *inlined; /* The short labels of functions that either run has inlined. */
} Pair;

static bool has_same_build(const Profile *profile, const CodeObject *object)
{
    const ObjectIdentity *wanted = &object->identity;

    for (unsigned id = profile->objects.first; id < profile->objects.end; id++) {
        const CodeObject *other = object_by_id(id);

        if (other->identity.build_id == wanted->build_id &&
            (wanted->build_id ||
             (wanted->text_checksum && other->identity.text_checksum == wanted->text_checksum)))
            return true;
    }
    return false;
}

/* A library's version is no part of its name. */
static const char *object_name(const CodeObject *object)
{
    const char *name = text_file_name(object->path);
    const char *ending = strstr(name, ".so.");

    return ending ? text_intern_part(name, ending - name + strlen(".so")) : name;
}

static const char *function_label(const SourceFrame *frame, bool is_short)
{
    const char *name = name_qualified(name_without_clone(frame->function));
    const char *place =
        frame->file ? frame->shown_file : text_format("in %s", object_name(frame->object));

    return text_escaped(text_format("%s (%s)", is_short ? name_last_part(name) : name, place), "");
}

static const char *site_label(const Pair *pair, SourceFrame *frame)
{
    if (frame->kind == SOURCE_NOTE)
        return text_intern(label_frame(frame));
    if (!frame->object)
        return text_intern("generated code");
    if (has_same_build(&pair->inputs[0].file.profile, frame->object) &&
        has_same_build(&pair->inputs[1].file.profile, frame->object))
        return frame->file ? label_frame(frame)
                           : text_escaped(text_format("%s (in %s)", label_function(frame),
                                                      object_name(frame->object)),
                                          "");
    if (!frame->function)
        return text_escaped(text_format("code with no symbol (in %s)", object_name(frame->object)),
                            "");
    /* An inlined function has lost its scope. */
    return function_label(frame, g_hash_table_contains(pair->inlined, function_label(frame, true)));
}

typedef struct {
    HashNode node;
    Long bytes, blocks;
} FrameTotal;

/* Adds to the totals, which are keyed by blamed frame, and gives the profile's own bytes. */
static Long add_profile(HashTable *totals, const Input *input, Long sign)
{
    const Profile *profile = &input->file.profile;
    const Array *usage = profile->measures[input_measure(input, MEASURE_LIVE)];

    options_apply_to(profile);
    for (size_t i = 0; i < array_size(usage); i++) {
        const Share *share = ARRAY_AT(Share, usage, i);
        FrameTotal *total =
            HASH_NODE(FrameTotal, *totals, (uintptr_t)view_frame(view_for_lists(share->context)));

        total->bytes += sign * share->bytes;
        total->blocks += sign * share->blocks;
    }
    return usage_total(usage).bytes;
}

static Array *rank_changes(const Input *inputs, const HashTable *totals)
{
    g_autoptr(GHashTable) inlined = g_hash_table_new(NULL, NULL);
    Ranking ranking = ranking_start();

    for (unsigned i = 0; i < totals->count; i++) {
        const SourceFrame *frame = (const SourceFrame *)totals->nodes[i]->key;

        if (frame->kind == SOURCE_INLINED && frame->function)
            g_hash_table_add(inlined, (void *)function_label(frame, true));
    }
    for (unsigned i = 0; i < totals->count; i++) {
        const FrameTotal *total = HASH_AT(FrameTotal, *totals, i);

        ranking_add(&ranking, site_label(&(Pair){inputs, inlined}, (SourceFrame *)total->node.key),
                    (Share){.bytes = total->bytes, .blocks = total->blocks});
    }
    return ranking_finish(&ranking);
}

static const char *with_sign(Long number)
{
    return text_format("%s%s", number < 0 ? "" : "+", text_number(number));
}

/* The ranks run from the most growth to the most shrinking. */
static void list_changes(Output *out, const Array *ranks, bool grew, bool with_blocks)
{
    for (size_t i = 0; i < MIN(array_size(ranks), (size_t)report_options.most_lines); i++) {
        const Rank *rank = ARRAY_AT(Rank, ranks, grew ? i : array_size(ranks) - 1 - i);

        if (grew ? rank->bytes <= 0 : rank->bytes >= 0)
            return;
        if (i == 0)
            print(out, grew ? "Grew:\n" : "Shrank:\n");
        print(out, "%14s B%s from %s\n", with_sign(rank->bytes),
              with_blocks ? text_format(" in %s block%s", with_sign(rank->blocks),
                                        plural(llabs(rank->blocks)))
                          : "",
              rank->label);
    }
}

int command_diff(Output *out, const Input *inputs)
{
    HashTable totals = {0};
    Long before = add_profile(&totals, &inputs[0], -1);
    Long after = add_profile(&totals, &inputs[1], 1);
    g_autoptr(Array) ranks = rank_changes(inputs, &totals);
    bool with_blocks = !inputs[0].is_at_snapshot && !inputs[1].is_at_snapshot;

    hash_destroy(&totals);
    print(out, "%s B (%s): from %s B in %s to %s B in %s\n", with_sign(after - before),
          measure_names(input_measure(inputs, MEASURE_LIVE)).name, text_number(before),
          text_escaped(inputs[0].name, ""), text_number(after), text_escaped(inputs[1].name, ""));
    list_changes(out, ranks, true, with_blocks);
    list_changes(out, ranks, false, with_blocks);
    if (report_options.most_growth == NOT_GIVEN || after - before <= report_options.most_growth)
        return 0;
    print(out, "That is above the limit of %s B.\n", text_number(report_options.most_growth));
    return EXIT_GREW;
}
