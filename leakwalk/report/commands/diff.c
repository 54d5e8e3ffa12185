/* Addresses mean nothing from one run to the next, so sites are matched by name. Where both runs
 * had the same build of an object, that is the line. Otherwise lines and offsets may have moved,
 * and it is the function and its file, or with no symbol the whole object. */
#include "blame/labels.h"
#include "blame/names.h"
#include "blame/ranking.h"
#include "report/commands/commands.h"

typedef struct {
    const Profile *profiles;
    GHashTable *inlined; /* The short labels of functions that either run has inlined. */
} Comparison;

static Bool has_same_build(const Profile *profile, const CodeObject *object)
{
    const ObjectIdentity *wanted = &object->identity;

    for (UInt i = 0; i < profile->object_count; i++) {
        const CodeObject *other = TABLE_AT(CodeObject, all_objects, profile->first_object + i);

        if (other->identity.build_id == wanted->build_id &&
            (wanted->build_id ||
             (wanted->text_checksum && other->identity.text_checksum == wanted->text_checksum)))
            return True;
    }
    return False;
}

/* A library's version is no part of its name. */
static const char *object_name(const CodeObject *object)
{
    const char *name = text_file_name(object->path);
    const char *ending = strstr(name, ".so.");

    return ending ? text_intern_part(name, ending - name + strlen(".so")) : name;
}

static const char *function_label(const SourceFrame *frame, Bool is_short)
{
    const char *name = name_qualified(name_without_clone(frame->function));
    const char *place =
        frame->file ? frame->shown_file : text_format("in %s", object_name(frame->object));

    return text_escaped(text_format("%s (%s)", is_short ? name_last_part(name) : name, place), "");
}

static const char *site_label(const Comparison *comparison, SourceFrame *frame)
{
    if (frame->kind == SOURCE_NOTE)
        return text_intern(label_frame(frame));
    if (!frame->object)
        return text_intern("generated code");
    if (has_same_build(&comparison->profiles[0], frame->object) &&
        has_same_build(&comparison->profiles[1], frame->object))
        return frame->file ? label_frame(frame)
                           : text_escaped(text_format("%s (in %s)", label_function(frame),
                                                      object_name(frame->object)),
                                          "");
    if (!frame->function)
        return text_escaped(text_format("code with no symbol (in %s)", object_name(frame->object)),
                            "");
    /* An inlined function has lost its scope. */
    return function_label(frame,
                          g_hash_table_contains(comparison->inlined, function_label(frame, True)));
}

typedef struct {
    VgHashNode node;
    Long bytes, blocks;
} FrameTotal;

/* Adds to the totals, which are keyed by blamed frame, and gives the profile's own bytes. */
static Long add_profile(VgHashTable *totals, const Profile *profile, Long sign)
{
    const XArray *usage = profile->measures[options_measure(profile, PROFILE_LIVE)];

    options_apply_to(profile);
    for (Word i = 0; i < array_size(usage); i++) {
        const Share *share = ARRAY_AT(Share, usage, i);
        FrameTotal *total =
            HASH_NODE(FrameTotal, totals, (UWord)view_frame(view_for_lists(share->context)));

        total->bytes += sign * share->bytes;
        total->blocks += sign * share->blocks;
    }
    return usage_total(usage).bytes;
}

static XArray *rank_changes(const Profile *profiles, VgHashTable *totals)
{
    g_autoptr(GHashTable) inlined = g_hash_table_new(NULL, NULL);
    Ranking ranking = ranking_start();
    const FrameTotal *total;

    for (VG_(HT_ResetIter)(totals); (total = VG_(HT_Next)(totals));) {
        const SourceFrame *frame = (const SourceFrame *)total->node.key;

        if (frame->kind == SOURCE_INLINED && frame->function)
            g_hash_table_add(inlined, (void *)function_label(frame, True));
    }
    for (VG_(HT_ResetIter)(totals); (total = VG_(HT_Next)(totals));)
        ranking_add(&ranking,
                    site_label(&(Comparison){profiles, inlined}, (SourceFrame *)total->node.key),
                    (Share){.bytes = total->bytes, .blocks = total->blocks});
    return ranking_finish(&ranking);
}

static const char *with_sign(Long number)
{
    return text_format("%s%s", number < 0 ? "" : "+", text_number(number));
}

/* The ranks run from the most growth to the most shrinking. */
static void list_changes(OutputFile *file, const XArray *ranks, Bool grew, Bool with_blocks)
{
    for (Word i = 0; i < MIN(array_size(ranks), report_options.most_lines); i++) {
        const Rank *rank = ARRAY_AT(Rank, ranks, grew ? i : array_size(ranks) - 1 - i);

        if (grew ? rank->bytes <= 0 : rank->bytes >= 0)
            return;
        if (i == 0)
            file_printf(file, grew ? "Grew:\n" : "Shrank:\n");
        file_printf(file, "%14s B%s from %s\n", with_sign(rank->bytes),
                    with_blocks ? text_format(" in %s block%s", with_sign(rank->blocks),
                                              plural(llabs(rank->blocks)))
                                : "",
                    rank->label);
    }
}

int command_diff(OutputFile *file, const Profile *profiles)
{
    VgHashTable *totals = VG_(HT_construct)("totals");
    Long before = add_profile(totals, &profiles[0], -1);
    Long after = add_profile(totals, &profiles[1], 1);
    g_autoptr(GArray) ranks = rank_changes(profiles, totals);
    Bool with_blocks = !profiles[0].is_at_snapshot && !profiles[1].is_at_snapshot;

    VG_(HT_destruct)(totals, g_free);
    file_printf(file, "%s B (%s): from %s B in %s to %s B in %s\n", with_sign(after - before),
                measure_name(options_measure(profiles, PROFILE_LIVE)), text_number(before),
                text_escaped(profiles[0].path, ""), text_number(after),
                text_escaped(profiles[1].path, ""));
    list_changes(file, ranks, True, with_blocks);
    list_changes(file, ranks, False, with_blocks);
    if (report_options.most_growth == NOT_GIVEN || after - before <= report_options.most_growth)
        return 0;
    file_printf(file, "That is above the limit of %s B.\n",
                text_number(report_options.most_growth));
    return EXIT_GREW;
}
