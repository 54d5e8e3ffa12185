#include "report/types/embedders.h"

#include "report/types/layout.h"
#include "report/types/libraries.h"

/* A record's member, which is one of a type or an array of them. */
typedef struct {
    Type *record;
    size_t offset, count;
} Use;

typedef struct {
    HashNode node;
    Type *inner;
    size_t offset, size;
    const CodeObject *object;
    bool is_known;
    Embedders found;
} Question;

/* A member with no name of its own is looked through. */
static void add_uses(Type *record, Type *part, size_t start, unsigned depth)
{
    for (size_t i = 0; depth < DEEPEST_TYPE && i < array_size(library_members(part)); i++) {
        const Member *member = ARRAY_AT(Member, part->members, i);
        Type *type = member->type;

        while (type->kind == TYPE_ARRAY)
            type = type->target;
        if (type == member->type && type_has_members(type) && !type->name->definitions)
            add_uses(record, type, start + member->offset, depth + 1);
        if (!type->size)
            continue;
        type->uses = type->uses ?: NEW_ARRAY_IN(type->store->arena, Use);
        array_add(type->uses,
                  &(Use){record, start + member->offset, member->type->size / type->size});
    }
}

/* The standard library's wrappers would be rivals of all that they wrap. */
void embedders_index(const Catalog *catalog)
{
    for (size_t i = 0; i < array_size(catalog->records); i++) {
        Type *record = *ARRAY_AT(Type *, catalog->records, i);

        if (!record->is_library)
            add_uses(record, record, 0, 0);
    }
}

static bool can_have_size(const Question *question, Type *record)
{
    size_t tail;

    return type_store_rounds_to(record->store, record->size, question->size) ||
           (type_has_members(question->inner) && layout_tail(record, &tail) &&
            tail <= question->size);
}

static void consider(Question *question, Type *record)
{
    Embedders *found = &question->found;

    if (question->object && record->object != question->object)
        return;
    for (unsigned i = 0; i < found->count; i++) {
        if (found->records[i] == record)
            return;
    }
    if (record->kind == TYPE_UNION && !record->is_enum && type_has_members(question->inner))
        found->has_others = true;
    else if (can_have_size(question, record) && found->count < MOST_EMBEDDERS)
        found->records[found->count++] = record;
    else
        found->has_others |= can_have_size(question, record);
}

static void search(Question *question, const Type *inner, size_t offset, unsigned depth)
{
    for (size_t i = 0; depth < DEEPEST_TYPE && i < array_size(inner->uses); i++) {
        const Use *use = ARRAY_AT(Use, inner->uses, i);

        for (size_t n = 0; n < use->count && use->offset + n * inner->size <= offset; n++) {
            size_t rest = offset - use->offset - n * inner->size;

            if (rest == 0)
                consider(question, use->record);
            if (use->record->size <= question->size)
                search(question, use->record, rest, depth + 1);
        }
    }
}

static bool questions_differ(const void *first, const void *second)
{
    const Question *one = first;
    const Question *other = second;

    return one->inner != other->inner || one->offset != other->offset || one->size != other->size ||
           one->object != other->object;
}

Embedders embedders_of(Type *inner, size_t offset, size_t size, const CodeObject *object)
{
    if (!inner->uses)
        return (Embedders){0};
    Question wanted = {
        {(uintptr_t)inner + offset * 1000003 + size}, inner, offset, size, .object = object};
    Question *question =
        HASH_NODE_LIKE(Question, inner->store->embedders, wanted, questions_differ);

    if (!question->is_known)
        search(question, inner, offset, 0);
    question->is_known = true;
    return question->found;
}
