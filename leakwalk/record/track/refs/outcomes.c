#include "record/track/refs/outcomes.h"

HashTable all_outcomes;

static bool outcomes_differ(const void *first, const void *second)
{
    const OutcomeKey *one = &((const Outcome *)first)->key;
    const OutcomeKey *other = &((const Outcome *)second)->key;

    return one->function != other->function || one->return_address != other->return_address ||
           one->since != other->since || one->remover != other->remover ||
           one->exit != other->exit || one->last_branches != other->last_branches ||
           one->arguments != other->arguments || one->results != other->results ||
           one->changes != other->changes || one->stores != other->stores ||
           one->is_unsure != other->is_unsure || one->field != other->field;
}

Outcome *outcome_like(const OutcomeKey *key, bool *is_new)
{
    enum { MOST_OUTCOMES = 1 << 18 };
    Addr places = key->return_address + 31 * key->since + 1021 * key->exit + key->field;
    Addr numbers = key->last_branches + ((Addr)key->arguments << 16) + 8191 * (Addr)key->changes;
    Outcome wanted = {{trace_hash(trace_hash(0, places), numbers)}, .key = *key};
    Outcome *known = hash_find_like(&all_outcomes, &wanted, outcomes_differ);

    *is_new = !known && all_outcomes.count < MOST_OUTCOMES;
    return *is_new ? HASH_NODE_LIKE(Outcome, all_outcomes, wanted, outcomes_differ) : known;
}
