#include "core/blame/wrapper_evidence.h"

enum { WIDEST_ALIGNMENT = 64 };

/* An int leaves the upper half of its register undefined. */
static size_t argument(const Sighting *sighting, unsigned index)
{
    Addr word = sighting->arguments[index];

    return sighting->size >> 31 ? word : (uint32_t)word;
}

static size_t size_by_guess(const Sighting *sighting, unsigned guess)
{
    size_t product;

    if (guess < SIGHTING_ARGUMENTS)
        return argument(sighting, guess);
    guess -= SIGHTING_ARGUMENTS;
    return __builtin_mul_overflow(argument(sighting, guess), argument(sighting, guess + 1),
                                  &product)
               ? SIZE_MAX
               : product;
}

static bool is_rounded_up(size_t room, size_t asked)
{
    for (size_t unit = 1; unit <= WIDEST_ALIGNMENT; unit *= 2) {
        if (room == ROUND_UP(MAX(asked, 1), unit))
            return true;
    }
    return false;
}

/* A wrapper hides what it adds: before its result, or after the bytes that were asked for. One that
 * makes room for fields at its result, and fills them in, is a constructor with a flexible array.
 */
static bool fits(const Sighting *sighting, size_t asked)
{
    size_t room = sighting->size - sighting->offset;

    if (asked > room || sighting->size - asked > WRAPPER_MOST_ADDED)
        return false;
    return room == asked || sighting->offset || is_rounded_up(room, asked) ||
           sighting->zeros >= MIN(room - asked, asked);
}

static void widen(Spread *spread, size_t value, bool is_first)
{
    spread->least = is_first ? value : MIN(spread->least, value);
    spread->most = is_first ? value : MAX(spread->most, value);
}

static size_t width(Spread spread)
{
    return spread.most - spread.least;
}

void evidence_add(Evidence *evidence, const Sighting *sighting)
{
    for (unsigned guess = 0; guess < EVIDENCE_GUESSES; guess++) {
        size_t asked = size_by_guess(sighting, guess);

        if (asked) /* A flag's product with any number goes from 0 to that number. */
            widen(&evidence->asked[guess], asked, !evidence->asked[guess].most);
        widen(&evidence->added[guess], sighting->size - asked, !evidence->sightings);
        if (!fits(sighting, asked) || width(evidence->added[guess]) >= WIDEST_ALIGNMENT)
            evidence->ruled_out |= 1U << guess;
    }
    evidence->sightings++;
}

unsigned evidence_possible(const Evidence *evidence)
{
    return ~evidence->ruled_out & ((1U << EVIDENCE_GUESSES) - 1);
}

/* Rounding makes what is added vary a little. So does a size that ignores the argument, but then by
 * as much as the argument itself. */
unsigned evidence_proven(const Evidence *evidence)
{
    enum { MARGIN = 4 };
    unsigned proven = 0;

    for (unsigned guess = 0; guess < EVIDENCE_GUESSES; guess++) {
        if (width(evidence->asked[guess]) > MARGIN * width(evidence->added[guess]))
            proven |= 1U << guess;
    }
    return proven & evidence_possible(evidence);
}
