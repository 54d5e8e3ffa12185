#include "core/formats/use_records.h"

void take_use(Records *records, Fields *fields)
{
    UseProfile *use = &records->profile->use;

    if (use->groups)
        fields_fail(fields, "it has come before");
    else
        *use =
            (UseProfile){NEW_ARRAY(UseGroup), NEW_ARRAY(UseMark), field_number(fields, UINT64_MAX)};
}

static void add_to(Array *array, const void *element, Fields *fields)
{
    if (array)
        array_add(array, element);
    else
        fields_fail(fields, "it must follow a 'use' record");
}

void take_use_group(Records *records, Fields *fields)
{
    UseGroup group = {.share.context = take_context(records, fields)};

    group.kind = field_choice(fields, use_kind_names);
    group.fate = field_choice(fields, fate_names);
    group.share.bytes = take_amount(records, fields);
    group.share.blocks = take_amount(records, fields);
    group.sizes.smallest = field_number(fields, INT64_MAX);
    group.sizes.largest = field_number(fields, INT64_MAX);
    group.lifetime_class = field_number(fields, LIFETIME_CLASSES - 1);
    add_to(records->profile->use.groups, &group, fields);
}

void take_use_mark(Records *records, Fields *fields)
{
    UseMark mark = {.name = field_text(fields) ?: ""};

    mark.epoch = field_number(fields, UINT32_MAX);
    add_to(records->profile->use.marks, &mark, fields);
}
