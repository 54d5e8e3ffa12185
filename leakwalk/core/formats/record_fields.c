#include "core/formats/record_fields.h"

#include "core/base/text.h"
#include "core/formats/profile_format.h"

/* Of all amounts together. */
#define MOST_BYTES (1ULL << 62)

Long take_amount(Records *records, Fields *fields)
{
    ULong amount = field_number(fields, MOST_BYTES - records->sum);

    records->sum += amount;
    return (Long)amount;
}

unsigned take_row(Fields *fields, const Table *table, unsigned first)
{
    unsigned row = field_number(fields, INT32_MAX);

    if (row >= table->count - first)
        fields_fail(fields, text_format("nothing before it has the number %u", row));
    return fields->problem ? 0 : first + row;
}

ContextId take_context(const Records *records, Fields *fields)
{
    if (is_digit(*fields->rest))
        return take_row(fields, &all_contexts, records->profile->contexts.first);
    return CONTEXT_ROOT + FIELD_CHOICE(fields, PROFILE_ROOT_CONTEXTS);
}

Addr take_place(const Records *records, Fields *fields, const CodeObject **object)
{
    *object = NULL;
    if (field_is_none(fields))
        return field_number(fields, UINTPTR_MAX);
    unsigned id = take_row(fields, &all_objects, records->profile->objects.first);
    if (fields->problem)
        return 0;
    *object = object_by_id(id);
    return (*object)->bias + field_number(fields, UINTPTR_MAX);
}

void take_moment(Records *records, Fields *fields)
{
    records->profile->walk.moment = text_escaped(field_text(fields) ?: "", "");
    records->profile->walk.heap_bytes = take_amount(records, fields);
}

void *last_of(const Array *array, Fields *fields, const char *name)
{
    if (!array_size(array))
        fields_fail(fields, text_format("it must follow a %s", name));
    return array_last(array);
}
