#include "core/formats/inspection_records.h"

#include "core/base/text.h"
#include "core/model/inspection.h"

void inspection_records_write(Output *out, const Profile *profile)
{
    const Inspection *inspection = profile->run.inspection;

    for (unsigned id = profile->calls.first; id < profile->calls.end; id++) {
        if (!call_by_id(id)->label)
            continue;
        print(out, "label %u", id - profile->calls.first);
        field_write_text(out, call_by_id(id)->label);
        field_write_text(out, call_by_id(id)->shape);
        print(out, "\n");
    }
    if (!inspection)
        return;
    print(out, "inspection %s", inspection->is_of_core ? "core" : "process");
    field_write_text(out, inspection->allocators);
    print(out, " %u", inspection->rounding);
    for (ResidentPart part = 0; part < RESIDENT_PARTS; part++)
        print(out, " %llu", inspection->resident[part]);
    for (size_t i = 0; i < array_size(inspection->caveats); i++) {
        print(out, "\ncaveat");
        field_write_text(out, *ARRAY_AT(const char *, inspection->caveats, i));
    }
    print(out, "\n");
}

static const char *take_escaped(Fields *fields)
{
    const char *text = field_text(fields);

    return text ? text_escaped(text, "") : NULL;
}

void take_inspection(Records *records, Fields *fields)
{
    if (records->profile->run.inspection) {
        fields_fail(fields, "a file has only one inspection");
        return;
    }

    Inspection *inspection = records->profile->run.inspection = NEW(Inspection);

    inspection->is_of_core = FIELD_CHOICE(fields, "process", "core");
    inspection->allocators = take_escaped(fields) ?: "";
    inspection->rounding = field_number(fields, ROUNDINGS - 1);
    for (ResidentPart part = 0; part < RESIDENT_PARTS; part++)
        inspection->resident[part] = take_amount(records, fields);
    inspection->caveats = NEW_ARRAY(const char *);
}

void take_caveat(Records *records, Fields *fields)
{
    const char *sentence = take_escaped(fields);

    if (records->profile->run.inspection && sentence)
        array_add(records->profile->run.inspection->caveats, &sentence);
    else
        fields_fail(fields, "a caveat is a sentence after an inspection");
}

void take_label(Records *records, Fields *fields)
{
    unsigned id = take_row(fields, &all_calls, records->profile->calls.first);

    if (!fields->problem) {
        call_by_id(id)->label = take_escaped(fields);
        call_by_id(id)->shape = take_escaped(fields);
    }
}
