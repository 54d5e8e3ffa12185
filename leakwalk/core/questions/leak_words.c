#include "core/questions/leak_words.h"

#include "core/base/text.h"
#include "core/model/heuristics.h"

#define WORDS                                                                                      \
    "full summary xtleak kinds reachable possibleleak definiteleak heuristics increased changed "  \
    "new any unlimited limited"

enum {
    FULL,
    SUMMARY,
    XTLEAK,
    KINDS,
    REACHABLE,
    POSSIBLE_LEAK,
    DEFINITE_LEAK,
    HEURISTICS,
    INCREASED,
    CHANGED,
    NEW_RECORDS,
    ANY,
    UNLIMITED,
    LIMITED,
};

/* The place of the only one of the words that starts so, or -1. */
static int place_of(const char *start)
{
    int found = -1;
    const char *word = WORDS;

    for (int place = 0; *word; place++) {
        if (text_starts_with(word, start) && found >= 0)
            return -1;
        if (text_starts_with(word, start))
            found = place;
        word += strcspn(word, " ");
        word += *word == ' ';
    }
    return found;
}

static void read_word(Inquiry *inquiry, const char *word, LeakWords *words)
{
    LeakCheck *check = &words->check;
    int place = place_of(word);

    switch (place) {
    case FULL:
    case SUMMARY:
        check->is_full = place == FULL;
        break;
    case XTLEAK:
        words->wants_tree = true;
        break;
    case KINDS:
        word = inquiry_word(inquiry);
        if (!word || !text_to_set(word, leak_kind_list(), &check->shown_kinds))
            inquiry_fail(inquiry, "give all, none, or some of %s", leak_kind_list());
        break;
    case REACHABLE:
        check->shown_kinds = ~0U;
        break;
    case POSSIBLE_LEAK:
        check->shown_kinds = ~(1U << LEAK_REACHABLE);
        break;
    case DEFINITE_LEAK:
        check->shown_kinds = 1 << LEAK_DEFINITE;
        break;
    case HEURISTICS:
        words->has_heuristics = true;
        if (!heuristics_from_text(inquiry_word(inquiry) ?: "", &words->heuristics))
            inquiry_fail(inquiry, "give all, none, or some of %s", HEURISTIC_NAMES);
        break;
    case INCREASED:
    case CHANGED:
    case NEW_RECORDS:
    case ANY:
        check->changes = (LeakChanges[]){LEAKS_INCREASED, LEAKS_CHANGED, LEAKS_NEW,
                                         LEAKS_ANY}[place - INCREASED];
        break;
    case UNLIMITED:
        check->most_records = ~0U;
        break;
    case LIMITED:
        inquiry_count_in(inquiry, inquiry_word(inquiry) ?: "", &check->most_records);
        break;
    default:
        inquiry_fail(inquiry, "'%s' is not one of: %s", word, WORDS);
    }
}

bool leak_words_read(Inquiry *inquiry, LeakWords *words)
{
    *words = (LeakWords){.check = {.is_full = true,
                                   .shown_kinds = ~(1U << LEAK_REACHABLE),
                                   .changes = LEAKS_INCREASED,
                                   .most_records = ~0U,
                                   .prints_summary = true}};
    while (*inquiry->rest && !inquiry->has_failed)
        read_word(inquiry, inquiry_word(inquiry), words);
    words->check.prints_records = words->check.prints_cycles = !words->wants_tree;
    return !inquiry->has_failed;
}
