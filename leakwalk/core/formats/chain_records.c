#include "core/formats/chain_records.h"

#include "core/formats/profile_format.h"

void take_walk(Records *records, Fields *fields)
{
    take_moment(records, fields);
    if (records->file->graph_data)
        fields_fail(fields, "a file has only one walk");
    records->file->chains = records->file->chains ?: NEW_ARRAY(Chain);
}

static ChainLink take_blocks(Records *records, Fields *fields)
{
    ChainLink link = {.bytes = take_amount(records, fields), .usage = NEW_ARRAY(Share)};

    link.count = take_amount(records, fields);
    link.size = field_number(fields, INTPTR_MAX);
    link.class = field_text(fields);
    link.has_offset = !field_is_none(fields);
    link.offset = link.has_offset ? field_number(fields, UINTPTR_MAX) : 0;
    link.is_held_inside = field_number(fields, 1);
    link.is_aside = field_number(fields, 1);
    do /* The file does not say how much came from each. */
        array_add(link.usage, &(Share){take_context(records, fields), 1, 1});
    while (fields_are_left(fields));
    return link;
}

static LeakKind take_leak_kind(Fields *fields)
{
    const char *names[LEAK_KINDS + 1] = {NULL};

    for (unsigned kind = 0; kind < LEAK_KINDS; kind++)
        names[kind] = leak_kinds[kind].name;
    return field_choice(fields, names);
}

void take_chain(Records *records, Fields *fields)
{
    Chain chain = {.kind = take_leak_kind(fields), .links = NEW_ARRAY(ChainLink)};

    chain.held = take_blocks(records, fields);
    if (records->file->chains)
        array_add(records->file->chains, &chain);
    else
        fields_fail(fields, "it must follow a walk");
}

void take_root(Records *records, Fields *fields)
{
    Chain *chain = last_of(records->file->chains, fields, "chain");
    Root root = {.kind = FIELD_CHOICE(fields, PROFILE_ROOT_KINDS)};

    root.thread = field_number(fields, UINT32_MAX);
    root.address = take_place(records, fields, &root.object);
    const char *variable = field_text(fields);
    if (!field_is_none(fields)) {
        unsigned id = take_row(fields, &all_calls, records->profile->calls.first);

        root.call = !fields->problem && call_by_id(id)->address ? call_by_id(id) : NULL;
    }
    root.context = field_is_none(fields) ? CONTEXT_START_UP : take_context(records, fields);
    if (chain) {
        chain->has_root = true;
        chain->root = (ChainRoot){root, variable};
    }
}

void take_link(Records *records, Fields *fields)
{
    Chain *chain = last_of(records->file->chains, fields, "chain");
    ChainLink link = take_blocks(records, fields);

    if (chain)
        array_add(chain->links, &link);
}
