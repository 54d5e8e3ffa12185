#include "core/verdict/inspected_chains.h"

#include "core/answers/chain_text.h"
#include "core/answers/groups.h"
#include "core/answers/python_chains.h"
#include "core/graph/typing.h"

/* A container's link ends with its nodes, after any buckets. */
static ContextId group_of(const ChainLink *link)
{
    return ((const Share *)array_last(link->usage))->context;
}

static const char *blocks_of(const ChainLink *link)
{
    const char *name = link->type.label
                           ?: link->class ? sort_of_class(link->class)
                                          : context_shape(group_of(link));

    if (!name)
        return text_intern(link->count == 1
                               ? text_brief("a block of %s B", text_number((Long)link->bytes))
                               : chain_link_amount(link).text);
    return link->count == 1 ? name : text_format("%s x %s", text_number((Long)link->count), name);
}

static const char *step_of(const ChainLink *link)
{
    if (link->onward.count)
        return text_format("%s%s", blocks_of(link), field_remark(field_set_common(&link->onward)));
    return link->has_offset && !link->class ? text_format("%s, at +%zu", blocks_of(link),
                                                          link->offset)
                                            : blocks_of(link);
}

/* A container's nodes say nothing more than its name, unless a field of theirs leads on. */
Array *inspected_chain_steps(const Chain *chain)
{
    if (chain_is_pythons(chain))
        return python_chain_counted_steps(chain);

    Array *steps = NEW_ARRAY(const char *);
    bool is_in_container = chain->root_container;

    if (chain->has_root)
        array_add(steps, &(const char *){chain_root_label(&chain->root)});
    if (chain->root_container)
        array_add(steps, &chain->root_container);
    for (size_t i = 0; i < array_size(chain->links); i++) {
        const ChainLink *link = array_at(chain->links, i);

        if (link->is_aside || group_of(link) == group_of(&chain->held))
            continue;

        const char *container = field_set_common(&link->onward).container;

        if (!is_in_container || !link->type.is_inside || container)
            array_add(steps, &(const char *){step_of(link)});
        is_in_container = container;
    }
    array_add(steps, &(const char *){blocks_of(&chain->held)});
    return steps;
}

const char *inspected_join_steps(const Array *steps, size_t first)
{
    enum { AT_EACH_END = 4 };
    Buffer text = buffer_start();

    for (size_t i = first; i < array_size(steps); i++) {
        bool is_left_out = i >= first + AT_EACH_END && i + AT_EACH_END < array_size(steps);

        if (!is_left_out || i == first + AT_EACH_END)
            print(&text.out, "%s%s", i > first ? " -> " : "",
                  is_left_out ? "..." : *ARRAY_AT(const char *, steps, i));
    }
    return text_finish(&text);
}

const char *inspected_cycle_text(const LostCycle *cycle)
{
    Array *steps = NEW_ARRAY(const char *);

    for (size_t i = 0; i < array_size(cycle->links); i++)
        array_add(steps, &(const char *){step_of(array_at(cycle->links, i))});
    array_add(steps, &(const char *){cycle->more ? "more, and back" : "back"});

    const char *text = text_format(
        "%s of that is in %s cycle%s: %s", text_rounded(cycle->hanging.bytes),
        text_number((Long)cycle->count), plural(cycle->count), inspected_join_steps(steps, 0));

    array_delete(steps);
    return text;
}
