#include "core/answers/why.h"

#include "core/answers/chain_text.h"
#include "core/answers/choices.h"
#include "core/blame/ranking.h"
#include "core/graph/cycles.h"
#include "core/graph/sums.h"

enum { CHAINS_OF_A_LINE = 4, MOST_CHAINS = 10 };

static Array *choose_largest_lines(const Graph *graph, const Question *question)
{
    Array *own = question->growth ? NULL : graph_usage(graph);
    Array *lines = choose_lines(graph, own ?: question->growth, question->count, question->since);

    array_delete(own);
    return lines;
}

/* An Array of choices. */
static Array *choose(const Graph *graph, const Question *question)
{
    if (question->subject == ABOUT_LINES)
        return choose_largest_lines(graph, question);

    Array *choices = NEW_ARRAY_IN(graph->arena, Array *);
    Array *blocks = question->subject == ABOUT_ADDRESS ? choose_address(graph, question->address)
                    : question->subject == ABOUT_FUNCTION
                        ? choose_function(graph, question->function, question->since)
                        : choose_at_random(graph, question->count, question->seed);
    array_add(choices, &blocks);
    return choices;
}

Array *why_answer(const Graph *graph, const Question *question)
{
    const Array *choices = choose(graph, question);
    ChainStyle style = {question->subject == ABOUT_LINES ? CHAINS_OF_A_LINE : MOST_CHAINS,
                        .as_picks = question->subject == ABOUT_PICKS};
    ChainFinder finder = chain_finder(graph);
    Cycles cycles = cycles_find(&finder.folding);
    Array *answer = NEW_ARRAY_IN(graph->arena, Explanation);

    for (size_t i = 0; i < array_size(choices); i++) {
        Array *blocks = *ARRAY_AT(Array *, choices, i);
        Array *chains = NEW_ARRAY_IN(graph->arena, Chain);
        Share rest = chains_find(chains, &finder, blocks, style);

        if (array_size(blocks))
            array_add(answer, &(Explanation){chains, rest, cycles_under(&cycles, blocks)});
        array_delete(blocks);
    }
    chain_finder_destroy(&finder);
    return answer;
}

/* A chain as it was printed: a heading, a root, and then a line for each link. */
typedef struct {
    char *text;
    ContextId context; /* Of some of the blocks that it holds. */
} Printed;

static const char *next_line(const char *text)
{
    return text + strcspn(text, "\n") + 1;
}

/* How many lines are the same after the headings, up to `most`. */
static size_t lines_in_common(const char *one, const char *other, size_t most)
{
    size_t count = 0;

    for (; count < most; count++) {
        one = next_line(one);
        other = next_line(other);
        if (!*one || strncmp(one, other, next_line(one) - one) != 0)
            break;
    }
    return count;
}

/* Links that an earlier chain has shown are only referred to. */
static void print_chain_once(Output *out, const Chain *chain, const char *amount, Array *earlier)
{
    enum { LEAST_LINKS = 2, MOST_COMPARED = 100 };
    Buffer buffer = buffer_start();
    const Printed *like = NULL;
    size_t lines = LEAST_LINKS;

    chain_print(&buffer.out, chain, amount);
    Printed own = {text_copy(buffer_text(&buffer)), ARRAY_AT(Share, chain->held.usage, 0)->context};
    buffer_destroy(&buffer);
    for (size_t i = 0; chain->has_root && i < MIN(array_size(earlier), MOST_COMPARED); i++) {
        const Printed *other = ARRAY_AT(Printed, earlier, i);
        size_t common = lines_in_common(own.text, other->text, 1 + array_size(chain->links));

        if (common > lines) {
            like = other;
            lines = common;
        }
    }
    const char *rest = own.text;
    if (like) {
        rest = next_line(next_line(rest));
        out->write(out, own.text, rest - own.text);
        print(out, "  -> (%zu links, as above for the blocks from %s)\n", lines - 1,
              ranking_label(like->context));
        while (--lines)
            rest = next_line(rest);
    }
    print(out, "%s", rest);
    array_add(earlier, &own);
}

static void print_explanation(Output *out, const Explanation *explanation, const Question *question,
                              Array *printed)
{
    bool as_picks = question->subject == ABOUT_PICKS;
    Share rest = explanation->rest;
    const Chain *largest = array_at(explanation->chains, 0);

    if (question->skips_lost && leak_kind_is_lost(largest->kind))
        return;
    for (size_t i = 0; i < array_size(explanation->chains); i++) {
        const Chain *chain = ARRAY_AT(Chain, explanation->chains, i);
        BriefText picks =
            brief_format("%s of %s picks in blocks", text_number((Long)chain->held.count),
                         text_number(question->count));

        print_chain_once(out, chain, as_picks ? picks.text : NULL, printed);
    }
    if (rest.blocks && as_picks)
        print(out, "%s more picks on other chains\n", text_number(rest.blocks));
    else if (rest.blocks)
        print(out, "%s B more in %s block%s on other chains\n", text_number(rest.bytes),
              text_number(rest.blocks), plural(rest.blocks));
    cycles_print(out, explanation->cycles);
    if (question->subject == ABOUT_LINES)
        print(out, "\n");
}

void why_print(Output *out, const Graph *graph, const Question *question)
{
    const Array *answer = why_answer(graph, question);
    Array *printed = NEW_ARRAY(Printed);

    for (size_t i = 0; i < array_size(answer); i++)
        print_explanation(out, ARRAY_AT(Explanation, answer, i), question, printed);
    for (size_t i = 0; i < array_size(printed); i++)
        platform_release(ARRAY_AT(Printed, printed, i)->text);
    array_delete(printed);
    if (!array_size(answer))
        why_print_nothing(out, question);
}

void why_print_nothing(Output *out, const Question *question)
{
    if (question->subject == ABOUT_ADDRESS)
        print(out, "0x%lX is in no live block.\n", question->address);
    else if (question->subject == ABOUT_FUNCTION)
        print(out, "No %s block has a function that matches '%s' in its stack.\n",
              question->since ? "new" : "live", text_escaped(question->function, ""));
    else if (question->growth)
        print(out, "No line holds more than it did then.\n");
    else
        print(out, "Nothing is live, so there is nothing to explain.\n");
}
