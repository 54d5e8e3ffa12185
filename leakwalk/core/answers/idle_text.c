#include "core/answers/idle_text.h"

#include "core/answers/chain_text.h"

#define DETAIL "                 "

/* Puts DETAIL before each line. */
typedef struct {
    Output out;
    Output *to;
    bool is_inside_line;
} Indenter;

static void write_indented(Output *out, const char *bytes, size_t count)
{
    Indenter *indenter = (Indenter *)out;

    for (size_t i = 0; i < count; i++) {
        if (!indenter->is_inside_line)
            print(indenter->to, DETAIL);
        indenter->to->write(indenter->to, &bytes[i], 1);
        indenter->is_inside_line = bytes[i] != '\n';
    }
}

static void print_sizes(Output *out, const UseSum *use)
{
    const char *separator = "sizes: ";

    for (unsigned class = 0; class < SIZE_CLASSES; class ++) {
        SizeRange range = use->sizes[class].range;

        if (!use->sizes[class].blocks)
            continue;
        print(out, "%s%s of %s", separator, text_number((Long)use->sizes[class].blocks),
              text_number((Long)range.smallest));
        if (range.largest != range.smallest)
            print(out, "-%s", text_number((Long)range.largest));
        print(out, " B");
        separator = "; ";
    }
    if (use->all.blocks)
        print(out, "\n");
}

/* Such as "10K". */
static BriefText power_of_ten(unsigned zeros)
{
    static const char *const suffixes[] = {"", "K", "M", "G", "T", "P", "E"};

    return brief_format("%s%s", text_number((Long)lifetime_class_start(zeros % 3 + 1)),
                        suffixes[zeros / 3]);
}

static void print_times(Output *out, const char *heading, const ULong *blocks, TimeUnit unit)
{
    static const char *const units[] = {"instructions", "ms", "B allocated or freed"};
    const char *separator = heading;

    for (unsigned class = 0; class < LIFETIME_CLASSES; class ++) {
        if (!blocks[class])
            continue;
        print(out, "%s%s of ", separator, text_number((Long)blocks[class]));
        if (class)
            print(out, "%s-%s", power_of_ten(class - 1).text, power_of_ten(class).text);
        else
            print(out, "0");
        separator = "; ";
    }
    if (separator != heading)
        print(out, " %s\n", units[unit]);
}

static void print_chains(Output *out, const IdleLine *line)
{
    for (size_t i = 0; i < array_size(line->chains); i++) {
        const Chain *chain = ARRAY_AT(Chain, line->chains, i);
        Share held = {0, (Long)chain->held.bytes, (Long)chain->held.count};

        if (held.bytes != line->unused.bytes)
            print(out, "%s ", text_share(held));
        print(out, "%s\n", leak_kinds[chain->kind].verdict);
        chain_print_links(out, chain);
    }
    if (line->on_other_chains.blocks)
        print(out, "%s on other chains\n", text_share(line->on_other_chains));
}

static void print_line(Output *out, const IdleLine *line, UseKind kind, Share freed, TimeUnit unit)
{
    Output *detail = &(Indenter){{write_indented}, .to = out}.out;
    const UseSum *use = &line->use;

    print(out, "%s from %s\n", text_share_in_column(line->unused), line->label);
    print_chains(detail, line);
    if (freed.blocks)
        print(detail, "%s freed in the end\n",
              freed.blocks == line->unused.blocks ? "all" : text_share(freed));
    print_sizes(detail, use);
    print_times(detail, "lifetimes: ", use->lifetimes, unit);
    print_times(detail, "ages of those still live: ", use->ages, unit);
    if (kind < USE_IDLE && use->freed_unused[kind].blocks)
        print(detail, "also never %s, but soon freed: %s\n",
              kind == USE_NEVER_TOUCHED ? "touched" : "read", text_share(use->freed_unused[kind]));
}

static bool is_shown(const IdleAnswer *answer, const IdleLine *line)
{
    return !answer->question.is_brief || !array_size(line->chains) ||
           !leak_kind_is_lost(ARRAY_AT(Chain, line->chains, 0)->kind);
}

static void print_heading(Output *out, const IdleAnswer *answer, UseKind kind)
{
    static const char *const headings[] = {"Never touched", "Never read", "Idle"};

    print(out, "%s: %s", headings[kind], text_share(answer->rankings[kind].total));
    if (kind == USE_IDLE && answer->question.since)
        print(out, ", not accessed since %s", answer->question.moment);
    else if (kind == USE_IDLE)
        print(out, ", not accessed for most of the run");
    print(out, "\n");
}

void idle_print(Output *out, const IdleAnswer *answer, TimeUnit unit)
{
    for (unsigned kind = 0; kind < UNUSED_KINDS; kind++) {
        const Array *lines = answer->rankings[kind].lines;
        Long blocks = answer->rankings[kind].total.blocks;

        for (size_t i = 0; i < array_size(lines); i++)
            blocks -= is_shown(answer, array_at(lines, i))
                          ? 0
                          : ARRAY_AT(IdleLine, lines, i)->unused.blocks;
        if (blocks || !answer->question.is_brief)
            print_heading(out, answer, kind);
        for (size_t i = 0; i < array_size(lines); i++) {
            const IdleLine *line = ARRAY_AT(IdleLine, lines, i);

            if (is_shown(answer, line))
                print_line(out, line, kind, idle_freed(answer, line, kind), unit);
        }
    }
}
