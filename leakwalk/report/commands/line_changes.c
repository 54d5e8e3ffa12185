/* Addresses mean nothing from one run to the next, so sites are matched by name. Where both runs
 * had the same build of an object, that is the line. Otherwise lines and offsets may have moved,
 * and it is the function and its file, or with no symbol the whole object. */
#include "core/blame/labels.h"
#include "core/blame/names.h"
#include "report/commands/changes.h"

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

void pair_note_site(ProfilePair *pair, const SourceFrame *frame)
{
    if (frame->kind == SOURCE_INLINED && frame->function)
        g_hash_table_add(pair->inlined, (void *)function_label(frame, true));
}

static bool is_one_run(const ProfilePair *pair)
{
    const Run *earlier = &pair->earlier->run, *later = &pair->later->run;

    return earlier->pid == later->pid && earlier->start == later->start;
}

const char *pair_label(const ProfilePair *pair, SourceFrame *frame)
{
    if (frame->kind == SOURCE_NOTE)
        return text_intern(label_frame(frame));
    /* Nothing says whether a script has been edited between two runs. */
    if (frame->language)
        return frame->file && !is_one_run(pair)
                   ? text_escaped(text_format("%s (%s)", frame->function, frame->shown_file), "")
                   : label_frame(frame);
    if (!frame->object)
        return text_intern("generated code");
    if (has_same_build(pair->earlier, frame->object) && has_same_build(pair->later, frame->object))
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

/* Adds to the totals, which are keyed by blamed frame. */
static void add_profile(HashTable *totals, const Profile *profile, Measure measure, Long sign)
{
    const Array *usage = profile->measures[measure];

    options_apply_to(profile);
    for (size_t i = 0; i < array_size(usage); i++) {
        const Share *share = ARRAY_AT(Share, usage, i);
        FrameTotal *total =
            HASH_NODE(FrameTotal, *totals, (uintptr_t)view_frame(view_for_lists(share->context)));

        total->bytes += sign * share->bytes;
        total->blocks += sign * share->blocks;
    }
}

static Array *rank_changes(const Profile *earlier, const Profile *later, const HashTable *totals)
{
    g_autoptr(GHashTable) inlined = g_hash_table_new(NULL, NULL);
    Ranking ranking = ranking_start();
    ProfilePair pair = {earlier, later, inlined};

    for (unsigned i = 0; i < totals->count; i++)
        pair_note_site(&pair, (const SourceFrame *)totals->nodes[i]->key);
    for (unsigned i = 0; i < totals->count; i++) {
        const FrameTotal *total = HASH_AT(FrameTotal, *totals, i);

        ranking_add(&ranking, pair_label(&pair, (SourceFrame *)total->node.key),
                    (Share){.bytes = total->bytes, .blocks = total->blocks});
    }
    return ranking_finish(&ranking);
}

Array *line_changes(const Input *earlier, const Input *later, Measure measure)
{
    g_auto(HashTable) totals = {0};

    add_profile(&totals, &earlier->file.profile, measure, -1);
    add_profile(&totals, &later->file.profile, measure, 1);
    return rank_changes(&earlier->file.profile, &later->file.profile, &totals);
}
