#include "core/answers/chain_text.h"

#include "core/answers/clues.h"
#include "core/blame/labels.h"
#include "core/blame/ranking.h"
#include "core/blame/symbols.h"
#include "core/model/inspection.h"
#include "core/model/pools.h"

/* The user's own function, if a library's was inlined into it. */
static const char *calling_function(const Call *call)
{
    SourceFrame *const *frames = symbols_of_call(call);

    while (frames[1] && frame_has_role(*frames, ROLE_LIBRARY))
        frames++;
    return label_frame(*frames);
}

static const char *root_name(const Root *root, const char *variable)
{
    if (context_label(root->context))
        return context_label(root->context);
    switch (root->kind) {
    case ROOT_GLOBAL:
        return text_format("%s (%s)", variable ?: label_address(root->object, root->address),
                           root_is_pythons_local(root) ? "local" : "global");
    case ROOT_TLS:
        return text_format("thread %u's thread-local storage", root->thread);
    case ROOT_MAPPING:
        return text_format("0x%lX, in memory mapped %s", root->address,
                           root->context == CONTEXT_START_UP
                               ? "at start-up"
                               : text_format("by %s", ranking_label(root->context)));
    case ROOT_STACK:
        return text_format("%s%sthread %u's stack%s%s", variable ?: "", variable ? ", on " : "",
                           root->thread, root->call ? ", in " : "",
                           root->call ? calling_function(root->call) : "");
    default:
        return root->thread == ROOT_OF_MOVING_POINTERS
                   ? text_intern("a pointer that moved as the heap was read")
                   : text_format("a register of thread %u", root->thread);
    }
}

const char *chain_root_label(const ChainRoot *word)
{
    return text_escaped(root_name(&word->root, word->variable), "");
}

const char *origin_label(const char *type, const char *class, const char *line)
{
    if (type && !(class && type == label_class(class)))
        return text_format("of type %s from %s", type, line);
    return class ? text_format("of class %s from %s", label_class(class), line)
                 : text_format("from %s", line);
}

const char *field_short_name(Field field)
{
    const char *name = field.name ?: "";

    return text_starts_with(name, "[].") ? name + 3 : strcmp(name, "[]") == 0 ? "" : name;
}

static const char *fields_remark(const char *heading, const FieldSet *set)
{
    const char *remark = "";

    for (unsigned i = 0; i < set->count; i++) {
        const char *name = field_short_name(set->fields[i]);
        const char *container = set->fields[i].container;

        if (!*name)
            return "";
        remark = text_format("%s%s%s", remark, i ? " or " : heading, name);
        if (container)
            remark = text_format("%s (%s)", remark, container);
    }
    return remark;
}

static const char *onward_remark(const FieldSet *set)
{
    bool is_element = set->count && *field_short_name(set->fields[0]) == '[';

    return fields_remark(is_element ? ", element " : ", field ", set);
}

const char *field_remark(Field field)
{
    return onward_remark(&(FieldSet){{field}, .count = 1});
}

static const char *link_remarks(const ChainLink *link)
{
    return text_format("%s%s", onward_remark(&link->onward),
                       fields_remark(", linked by ", &link->between));
}

/* A link can have several lines, since rules given after the run can split what the run took for
 * one. */
static const char *link_lines(const ChainLink *link)
{
    Array *lines = ranking_of(link->usage);
    size_t others = array_size(lines) - 1;
    const char *line = ARRAY_AT(Rank, lines, 0)->label;

    array_delete(lines);
    return others ? text_format("%s and %zu other line%s", line, others, plural(others)) : line;
}

const char *chain_link_origin(const ChainLink *link)
{
    return text_format("%s%s", origin_label(link->type.label, link->class, link_lines(link)),
                       link_remarks(link));
}

static BriefText bytes_in_blocks(const ChainLink *link)
{
    return brief_share((Share){.bytes = (Long)link->bytes, .blocks = (Long)link->count}, 0);
}

BriefText chain_link_amount(const ChainLink *link)
{
    if (link->count == 1)
        return brief_format("%s B", text_number((Long)link->bytes));
    if (link->size)
        return brief_format("%s x %s B", text_number((Long)link->count),
                            text_number((Long)link->size));
    return bytes_in_blocks(link);
}

static const char *interior_mark(const ChainLink *link)
{
    return link->is_held_inside ? " [by an interior pointer]" : "";
}

static const char *store_remark(const ChainLink *link)
{
    return link->stores ? text_format(", stored in %s", clues_stored_in(link->stores)) : "";
}

/* With a type, what the programmer wrote comes first. */
static void print_link(Output *out, const char *arrow, const ChainLink *link)
{
    BriefText offset = link->has_offset && !link->onward.count
                           ? brief_format(", at +%zu", link->offset)
                           : (BriefText){""};

    if (link->type.label)
        print(out, "  %s%s%s%s: %s from %s%s%s\n", arrow, link->type.label, offset.text,
              link_remarks(link), chain_link_amount(link).text, link_lines(link),
              link->type.is_inside ? "" : interior_mark(link), store_remark(link));
    else
        print(out, "  %s%s %s%s%s%s\n", arrow, chain_link_amount(link).text,
              chain_link_origin(link), offset.text, interior_mark(link), store_remark(link));
}

void chain_print(Output *out, const Chain *chain, const char *amount)
{
    const ChainLink *held = &chain->held;

    print(out, "%s %s%s, %s\n", amount ?: bytes_in_blocks(held).text,
          origin_label(NULL, held->type.is_inside ? NULL : held->class, link_lines(held)),
          held->type.is_inside ? "" : interior_mark(held), verdict_of_kind(chain->kind));
    chain_print_links(out, chain);
}

void chain_print_links(Output *out, const Chain *chain)
{
    const ChainLink *held = &chain->held;

    if (chain->has_root)
        print(out, "  %s%s%s\n", chain_root_label(&chain->root),
              chain->root_container ? ", a " : "", chain->root_container ?: "");
    for (size_t i = 0; i < array_size(chain->links); i++) {
        const ChainLink *link = ARRAY_AT(ChainLink, chain->links, i);
        const char *arrow = i == 0 && !chain->has_root ? "lost: " : "-> ";

        print_link(out, link->is_aside ? "   among " : arrow, link);
    }
    if (held->type.label || held->stores)
        print(out, "  %s%s%s\n", chain->has_root || array_size(chain->links) ? "-> " : "lost: ",
              held->type.label
                  ?: held->count == 1 ? "this block"
                                      : "these blocks",
              store_remark(held));
    clues_print(out, chain->clues, "  ", 0);
}

void cycles_print(Output *out, const Array *cycles)
{
    for (size_t i = 0; i < array_size(cycles); i++) {
        const LostCycle *cycle = ARRAY_AT(LostCycle, cycles, i);

        print(out, "%s hang on %s lost cycle%s of\n", text_share(cycle->hanging),
              text_number((Long)cycle->count), plural(cycle->count));
        for (size_t step = 0; step < array_size(cycle->links); step++)
            print_link(out, step ? "-> " : "", ARRAY_AT(ChainLink, cycle->links, step));
        print(out, "  -> %sback to the first\n",
              cycle->more ? text_brief("%s more, and ", text_number((Long)cycle->more)) : "");
    }
}

void chains_print_heading(Output *out, const WalkNote *walk)
{
    print(out, "Why the heap is held %s, at %s B:\n\n", walk->moment,
          text_number((Long)walk->heap_bytes));
}
