#include "core/formats/use_records.h"

void take_use(Records *records, Fields *fields)
{
    UseProfile *use = &records->profile->use;

    if (use->groups)
        fields_fail(fields, "it has come before");
    else
        *use = (UseProfile){NEW_ARRAY(UseGroup), field_number(fields, UINT64_MAX)};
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
    if (records->profile->use.groups)
        array_add(records->profile->use.groups, &group);
    else
        fields_fail(fields, "it must follow a 'use' record");
}
