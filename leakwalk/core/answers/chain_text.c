#include "output/chain.h"

#include "blame/debug_info.h"
#include "blame/labels.h"
#include "blame/ranking.h"
#include "blame/symbols.h"

void chains_delete(XArray *chains)
{
    for (Word i = 0; i < array_size(chains); i++) {
        Chain *chain = ARRAY_AT(Chain, chains, i);

        for (Word link = 0; link < array_size(chain->links); link++)
            VG_(deleteXA)(ARRAY_AT(ChainLink, chain->links, link)->contexts);
        VG_(deleteXA)(chain->links);
        VG_(deleteXA)(chain->held.contexts);
    }
    VG_(deleteXA)(chains);
}

/* The user's own function, if a library's was inlined into it. */
static const HChar *calling_function(const Call *call)
{
    SourceFrame *const *frames = symbols_of_call(call);

    while (frames[1] && frame_has_role(*frames, ROLE_LIBRARY))
        frames++;
    return label_frame(*frames);
}

const HChar *global_label(const HChar *symbol, SizeT offset)
{
    const HChar *name = debug_info_demangle(text_intern_part(symbol, VG_(strcspn)(symbol, "@")));

    name = text_intern_part(name, VG_(strcspn)(name, "[")); /* Without an ABI tag. */
    return offset ? text_format("%s+%lu", name, offset) : name;
}

static const HChar *root_name(const ChainRoot *root)
{
    switch (root->kind) {
    case ROOT_GLOBAL:
        return text_format("%s (global)",
                           root->variable ?: label_address(root->object, root->address));
    case ROOT_TLS:
        return text_format("thread %u's thread-local storage", root->thread);
    case ROOT_MAPPING:
        return text_format("0x%lX, in memory mapped %s", root->address,
                           root->context == CONTEXT_START_UP
                               ? "at start-up"
                               : text_format("by %s", ranking_label(root->context)));
    case ROOT_STACK:
        return text_format("%s%sthread %u's stack%s%s", root->variable ?: "",
                           root->variable ? ", on " : "", root->thread, root->call ? ", in " : "",
                           root->call ? calling_function(root->call) : "");
    default:
        return text_format("a register of thread %u", root->thread);
    }
}

const HChar *chain_root_label(const ChainRoot *root)
{
    return text_escaped(root_name(root), "");
}

const HChar *origin_label(const HChar *class, const HChar *line)
{
    return class ? text_format("of class %s from %s", text_escaped(class, ""), line)
                 : text_format("from %s", line);
}

/* Blocks are alike by the run's rules. Rules that are given later can tell them apart. */
const HChar *chain_link_origin(const ChainLink *link)
{
    XArray *usage = NEW_ARRAY(Share);

    for (Word i = 0; i < array_size(link->contexts); i++)
        usage_add(usage, *ARRAY_AT(ContextId, link->contexts, i), 1, 1);
    XArray *lines = ranking_of(usage);
    Word others = array_size(lines) - 1;
    const HChar *line = ARRAY_AT(Rank, lines, 0)->label;
    VG_(deleteXA)(lines);
    if (others)
        line = text_format("%s and %ld other line%s", line, others, plural(others));
    return origin_label(link->class, line);
}

static AmountText bytes_in_blocks(const ChainLink *link)
{
    AmountText amount;

    VG_(snprintf)(amount.text, sizeof amount.text, "%s B in %s block%s",
                  text_number((Long)link->bytes), text_number((Long)link->count),
                  plural(link->count));
    return amount;
}

AmountText chain_link_amount(const ChainLink *link)
{
    AmountText amount;

    if (link->count == 1)
        VG_(snprintf)(amount.text, sizeof amount.text, "%s B", text_number((Long)link->bytes));
    else if (link->size)
        VG_(snprintf)(amount.text, sizeof amount.text, "%s x %s B", text_number((Long)link->count),
                      text_number((Long)link->size));
    else
        return bytes_in_blocks(link);
    return amount;
}

const HChar *chain_verdict(LeakKind kind)
{
    static const HChar *const verdicts[] = {
        [LEAK_REACHABLE] = "held by",
        [LEAK_POSSIBLE] = "possibly lost, held by",
        [LEAK_INDIRECT] = "lost: no root reaches it",
        [LEAK_DEFINITE] = "lost: no root reaches it",
        [LEAK_GARBAGE] = "garbage that awaits collection",
    };

    return verdicts[kind];
}

static const HChar *interior_mark(const ChainLink *link)
{
    return link->is_held_inside ? " [by an interior pointer]" : "";
}

void chain_print(Printer print, const Chain *chain, const HChar *amount)
{
    print("%s %s%s, %s\n", amount ?: bytes_in_blocks(&chain->held).text,
          chain_link_origin(&chain->held), interior_mark(&chain->held), chain_verdict(chain->kind));
    if (chain->has_root)
        print("  %s\n", chain_root_label(&chain->root));
    for (Word i = 0; i < array_size(chain->links); i++) {
        const ChainLink *link = ARRAY_AT(ChainLink, chain->links, i);
        const HChar *arrow = i == 0 && !chain->has_root ? "lost: " : "-> ";

        print("  %s%s %s%s%s\n", link->is_aside ? "   among " : arrow, chain_link_amount(link).text,
              chain_link_origin(link),
              link->has_offset ? text_format(", at +%lu", link->offset) : "", interior_mark(link));
    }
}

void holdings_print_heading(Printer print, const HChar *moment, ULong heap_bytes)
{
    print("Why the heap is held %s, at %s B:\n\n", moment, text_number((Long)heap_bytes));
}
