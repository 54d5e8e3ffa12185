#include "report/html/clue_table.h"

#include "core/answers/clues.h"
#include "core/answers/evidence.h"
#include "core/blame/symbols.h"
#include "core/graph/inlining.h"
#include "core/verdict/headlines.h"

enum { MOST_RELEASES = 6 };

static void add_step(json_object *steps, FrameTable *frames, const char *role, SourceFrame *frame)
{
    if (!frame)
        return;
    json_object *step = json_append_object(steps);

    json_set_text(step, "role", role);
    json_set_number(step, "frame", place_number(frames, frame));
}

/* The line of the blamed function, and not of one that it has inlined there. */
static SourceFrame *where_it_was_got(const Clue *clue, const SourceFrame *blamed)
{
    if (context_is_root(clue->evidence.since) || !context_is_root(clue->evidence.holder))
        return NULL;
    SourceFrame *const *frames = symbols_of_call(context_call(clue->evidence.since));

    while (*frames && (*frames)->function != blamed->function)
        frames++;
    return *frames && (*frames)->line ? *frames : NULL;
}

static const char *role_of(NoteKind kind)
{
    if (note_is_of_loss(kind) || note_is_of_debt(kind))
        return note_is_of_loss(kind) ? "lost" : "owed";
    return kind == NOTE_IN_POOL ? "pooled" : kind == NOTE_OTHERS_RELEASED ? "released" : "taken";
}

/* The roles are those of the page's data.ts. */
static void add_steps(json_object *steps, FrameTable *frames, const Clue *clue)
{
    View view = clue_view(clue);
    g_autoptr(Array) releases = evidence_releases(clue);
    bool is_of_field = clue->kind == NOTE_FIELD_LEFT || clue->kind == NOTE_FIELD_NOT_RELEASED;
    const char *release = is_of_field                   ? "neighbour"
                          : note_is_of_loss(clue->kind) ? "freed"
                                                        : "released";

    if (!context_is_root(clue->evidence.holder))
        add_step(steps, frames, "holder", view_frame(headline_of(clue->evidence.holder)));
    if (clue->kind == NOTE_NOT_CONSUMED || clue->kind == NOTE_GIVEN_NOT_RELEASED)
        add_step(steps, frames, "given", view_frame(view_outer(view)));
    else if (!is_of_field)
        add_step(steps, frames, "got", where_it_was_got(clue, view_frame(view)));
    add_step(steps, frames, role_of(clue->kind), view_frame(view));
    for (size_t i = 0; i < MIN(array_size(releases), MOST_RELEASES); i++)
        add_step(steps, frames, release, *ARRAY_AT(SourceFrame *, releases, i));
}

static json_object *describe(FrameTable *frames, const Clue *clue)
{
    json_object *row = json_object_new_object();
    json_object *lines = json_add_array(row, "evidence");
    json_object *steps = json_add_array(row, "steps");
    EvidenceText evidence = evidence_text(clue);
    g_auto(Buffer) text = buffer_start();
    Clue bare = *clue;

    bare.count = 0;
    bare.evidence.grade = GRADE_NONE;
    clue_print(&text.out, &bare);
    json_set_text(row, "text", buffer_text(&text));
    json_set_text(row, "grade", clue_grade_name(clue));
    json_set_text(row, "item",
                  clue->kind == NOTE_OTHERS_RELEASED                          ? NULL
                  : note_is_of_loss(clue->kind) || clue->kind == NOTE_IN_POOL ? "block"
                                                                              : "reference");
    for (unsigned i = 0; i < evidence.count; i++)
        json_object_array_add(lines, json_text(evidence.lines[i]));
    if (!context_is_root(clue->context))
        add_steps(steps, frames, clue);
    return row;
}

unsigned clue_number(ClueTable *table, const Clue *clue)
{
    g_autoptr(json_object) row = describe(table->frames, clue);
    const char *story = text_intern(json_object_to_json_string(row));
    bool is_new;
    unsigned number = hash_number(&table->by_story, (uintptr_t)story, &is_new);

    if (is_new)
        json_object_array_add(table->rows, json_object_get(row));
    return number;
}

void clue_table_set(ClueTable *table, json_object *object, const Array *clues, size_t count)
{
    json_object *rows = json_add_array(object, "clues");

    for (size_t i = 0; i < count; i++) {
        json_object *row = json_append_object(rows);

        json_set_number(row, "clue", clue_number(table, array_at(clues, i)));
        json_set_number(row, "count", (Long)ARRAY_AT(Clue, clues, i)->count);
    }
}

void clue_table_destroy(ClueTable *table)
{
    hash_destroy(&table->by_story);
}
