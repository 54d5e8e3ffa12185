#include "core/answers/why.h"

#include "core/answers/chain_text.h"
#include "core/answers/choices.h"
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
                        question->subject == ABOUT_PICKS};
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

static void print_explanation(Output *out, const Explanation *explanation, const Question *question)
{
    bool as_picks = question->subject == ABOUT_PICKS;
    Share rest = explanation->rest;

    for (size_t i = 0; i < array_size(explanation->chains); i++) {
        const Chain *chain = ARRAY_AT(Chain, explanation->chains, i);
        BriefText picks =
            brief_format("%s of %s picks in blocks", text_number((Long)chain->held.count),
                         text_number(question->count));

        chain_print(out, chain, as_picks ? picks.text : NULL);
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

    for (size_t i = 0; i < array_size(answer); i++)
        print_explanation(out, ARRAY_AT(Explanation, answer, i), question);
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
