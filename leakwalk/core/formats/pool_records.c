#include "core/formats/pool_records.h"

#include "core/base/text.h"
#include "core/model/pools.h"

void pool_records_write(Output *out, const Profile *profile)
{
    if (pools_are_in_use)
        print(out, "pools\n");
    for (unsigned id = profile->calls.first; id < profile->calls.end; id++) {
        if (call_by_id(id)->pool_marks)
            print(out, "pool-marks %u %u\n", id - profile->calls.first, call_by_id(id)->pool_marks);
    }
    for (unsigned id = profile->objects.first; id < profile->objects.end; id++) {
        if (object_by_id(id)->interpreter)
            print(out, "interpreter %u %s\n", id - profile->objects.first,
                  object_by_id(id)->interpreter);
    }
}

void take_pools(Records *records, Fields *fields)
{
    (void)records, (void)fields;
    pools_are_in_use = true;
}

void take_pool_marks(Records *records, Fields *fields)
{
    unsigned id = take_row(fields, &all_calls, records->profile->calls.first);
    unsigned marks = field_number(fields, MARKS_ALL);

    if (!fields->problem)
        call_by_id(id)->pool_marks = marks;
}

void take_interpreter(Records *records, Fields *fields)
{
    unsigned id = take_row(fields, &all_objects, records->profile->objects.first);
    const char *name = field_text(fields);

    if (!fields->problem && name)
        object_by_id(id)->interpreter = text_escaped(name, "");
}
