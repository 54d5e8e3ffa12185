#include "core/answers/python_chains.h"

#include "core/answers/chain_text.h"
#include "core/model/python_classes.h"

/* A variable, an attribute, or an object that leads on through neither. */
typedef struct {
    const char *name; /* NULL for such an object. */
    const char *type; /* Of what the name refers to, unless the next step tells it. Or NULL. */
    ULong count;
} Step;

static const ChainLink *link_at(const Chain *chain, size_t index)
{
    return index < array_size(chain->links) ? array_at(chain->links, index) : &chain->held;
}

bool chain_is_pythons(const Chain *chain)
{
    bool is_pythons = false;

    for (size_t i = 0; i <= array_size(chain->links); i++)
        is_pythons |= python_class_name(link_at(chain, i)->class) != NULL;
    return chain->has_root && (is_pythons || root_is_pythons(&chain->root.root));
}

static const char *names_of(const FieldSet *set)
{
    const char *names = NULL;

    for (unsigned i = 0; i < set->count; i++)
        names = names ? text_format("%s or %s", names, set->fields[i].name) : set->fields[i].name;
    return names;
}

static const char *type_of(const ChainLink *link)
{
    return text_escaped(python_class_name(link->class), "");
}

/* The first object that a name leads to is its value. */
static void add_object(Array *steps, const ChainLink *object)
{
    Step *last = array_last(steps);

    if (object && last->name && !last->type)
        last->type = type_of(object);
    else if (object)
        array_add(steps, &(Step){NULL, type_of(object), object->count});
}

/* Up to the blocks that are held. `object` is the latest, until it is known whether a name leads on
 * from it. */
static Array *steps_of(const Chain *chain)
{
    Array *steps = NEW_ARRAY(Step);
    const ChainLink *object = NULL;

    array_add(steps, root_is_pythons(&chain->root.root)
                         ? &(Step){text_escaped(chain->root.variable ?: "", ""), NULL, 1}
                         : &(Step){NULL, chain_root_label(&chain->root), 1});
    for (size_t i = 0; i < array_size(chain->links); i++) {
        const ChainLink *link = link_at(chain, i);

        if (link->is_aside || !python_class_name(link->class))
            continue;
        if (!python_class_is_part(link->class)) {
            add_object(steps, object);
            object = link;
        }
        if (link->onward.count) {
            array_add(steps, &(Step){names_of(&link->onward), NULL, (object ?: link)->count});
            object = NULL;
        }
    }
    add_object(steps, object);
    return steps;
}

static const char *text_of(const Step *step)
{
    return step->name && step->type ? text_format("%s (%s)", step->name, step->type)
                                    : step->name ?: step->type;
}

/* The last that has a name, and of which there is only one. */
static size_t container_in(const Array *steps)
{
    size_t container = 0;

    for (size_t i = 1; i < array_size(steps); i++) {
        const Step *step = array_at(steps, i);

        container = step->name && step->count == 1 ? i : container;
    }
    return container;
}

Array *python_chain_brief_steps(const Chain *chain)
{
    enum { MOST = 3 };
    Array *steps = steps_of(chain);
    Array *texts = NEW_ARRAY(const char *);
    const Step *last = array_last(steps);

    if (python_class_name(chain->held.class) && !python_class_is_part(chain->held.class) &&
        (!last->name || last->type || array_size(steps) == 1))
        add_object(steps, &chain->held);

    size_t count = array_size(steps);
    size_t first = count <= MOST + 1 ? 1 : MAX(MIN(container_in(steps), count - MOST), 1);

    for (size_t i = 0, before = 0; i < count; i++) {
        const char *text = text_of(array_at(steps, i));

        if (i && i + 1 < count && (i < first || i >= first + MOST - 1))
            continue;
        array_add(texts, &(const char *){i > before + 1 ? text_format("... -> %s", text) : text});
        before = i;
    }
    array_delete(steps);
    return texts;
}

static const char *counted(ULong count, const char *text)
{
    return count == 1 ? text : text_format("%s x %s", text_number((Long)count), text);
}

Array *python_chain_counted_steps(const Chain *chain)
{
    const ChainLink *held = &chain->held;
    Array *steps = steps_of(chain);
    Array *texts = NEW_ARRAY(const char *);

    for (size_t i = 0; i < array_size(steps); i++) {
        const Step *step = array_at(steps, i);

        array_add(texts, &(const char *){counted(step->count, text_of(step))});
    }
    array_add(texts, &(const char *){python_class_name(held->class)
                                         ? counted(held->count, type_of(held))
                                         : text_intern(chain_link_amount(held).text)});
    array_delete(steps);
    return texts;
}
