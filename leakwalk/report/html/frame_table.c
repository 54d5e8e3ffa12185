#include "report/html/frame_table.h"

#include "core/answers/clues.h"
#include "core/blame/labels.h"
#include "core/blame/names.h"
#include "report/html/source_excerpts.h"

typedef struct {
    HashNode node; /* Keyed by frame, or by the context of a store. */
    unsigned number;
    bool is_numbered, is_site;
} KnownFrame;

const char *frame_short_function(SourceFrame *frame)
{
    if (frame->kind == SOURCE_NOTE || !frame->function || frame->language)
        return label_function(frame);
    return name_with_empty_templates(
        name_without_signature(name_without_abi_tags(name_without_clone(frame->function))));
}

/* With no symbol, the function's label already names the object. */
static const char *short_place(const SourceFrame *frame)
{
    if (frame->file)
        return text_format("%s:%u", frame->shown_file, frame->line);
    if (frame->language)
        return text_format("in %s", frame->language);
    return frame->object && frame->function
               ? text_format("in %s", text_file_name(frame->object->path))
               : NULL;
}

static json_object *add_row(json_object *rows, SourceFrame *frame, const char *label)
{
    json_object *row = json_append_object(rows);
    bool is_exact = label == text_intern(label_frame(frame));

    json_set_text(row, "label", label);
    json_set_text(row, "name", is_exact ? frame_short_function(frame) : label);
    json_set_text(row, "place", is_exact ? short_place(frame) : NULL);
    json_set_flag(row, "isLibrary",
                  frame_has_role(frame, ROLE_LIBRARY | ROLE_BELOW_MAIN | ROLE_OTHERS));
    json_set_if_known(row, "language", frame->language);
    return row;
}

static KnownFrame *known_frame(FrameTable *table, SourceFrame *frame)
{
    KnownFrame *known = HASH_NODE(KnownFrame, table->by_frame, (uintptr_t)frame);

    if (!known->is_numbered) {
        const char *label = table->pair ? pair_label(table->pair, frame) : label_frame(frame);
        bool is_new;

        known->number = hash_number(&table->by_label, (uintptr_t)label, &is_new);
        known->is_numbered = true;
        if (is_new)
            add_row(table->rows, frame, label);
    }
    return known;
}

unsigned frame_number(FrameTable *table, SourceFrame *frame)
{
    return known_frame(table, frame)->number;
}

unsigned site_number(FrameTable *table, SourceFrame *frame)
{
    KnownFrame *known = known_frame(table, frame);
    json_object *row = json_object_array_get_idx(table->rows, known->number);

    /* A label with no line stands for several, and for two versions of the file. */
    if (!known->is_site && json_object_object_get(row, "place") &&
        !json_object_object_get(row, "source"))
        source_excerpt_add(row, frame);
    known->is_site = true;
    return known->number;
}

unsigned place_number(FrameTable *table, SourceFrame *frame)
{
    if (!table->pair || pair_label(table->pair, frame) == text_intern(label_frame(frame)))
        return site_number(table, frame);
    /* The two builds can mean different lines by one label, and the source is the later one's. */
    const char *key = text_format("%d\n%s", table->is_at_earlier, label_frame(frame));
    bool is_new;
    unsigned number = hash_number(&table->by_label, (uintptr_t)key, &is_new);
    json_object *row = is_new ? add_row(table->rows, frame, text_intern(label_frame(frame))) : NULL;

    if (row && table->is_at_earlier)
        json_set_flag(row, "isOld", true);
    else if (row)
        source_excerpt_add(row, frame);
    return number;
}

unsigned place_of_store(FrameTable *table, ContextId context)
{
    KnownFrame *known = HASH_NODE(KnownFrame, table->by_store, context);

    if (known->is_numbered)
        return known->number;
    g_autoptr(Array) stores = NEW_ARRAY(Share);

    usage_add(stores, context, 1, 1);
    const char *label = clues_stored_in(stores);
    View view = view_past(context, 0);

    while (label_frame(view_frame(view)) != label && view_frame(view_outer(view)))
        view = view_outer(view);
    known->is_numbered = true;
    return known->number = place_number(table, view_frame(view));
}

unsigned site_of_context(FrameTable *table, ContextId context)
{
    return site_number(table, view_frame(view_for_lists(context)));
}

void frame_table_destroy(FrameTable *table)
{
    hash_destroy(&table->by_frame);
    hash_destroy(&table->by_label);
    hash_destroy(&table->by_store);
}
