/* The rules of the return addresses seen lately, shared by all threads.
 *
 * An entry is one 64-bit word, with an address and the number of its rule, so it is read and
 * replaced whole with no lock. Each distinct rule is stored once, and is never removed. */
#pragma once

#include "native/library/unwind/rule.h"

enum { CACHE_SET_BITS = 13, CACHE_WAYS = 4, CACHE_RULE_BITS = 12 };

/* x86 would align it to four bytes, which is too little for an atomic access. */
typedef ULong CacheWord __attribute__((aligned(8)));

typedef struct {
    CacheWord sets[1 << CACHE_SET_BITS][CACHE_WAYS];
    CacheWord rules[1 << CACHE_RULE_BITS];
} __attribute__((aligned(64))) RuleCache;

static inline CacheWord *rule_cache_set(RuleCache *cache, Addr address)
{
    return cache->sets[(uint32_t)address * 0x9e3779b1U >> (32 - CACHE_SET_BITS)];
}

/* RULE_NONE if it is not there. */
static inline Rule rule_cache_find(RuleCache *cache, Addr address)
{
    const CacheWord *set = rule_cache_set(cache, address);

    for (unsigned way = 0; way < CACHE_WAYS; way++) {
        ULong entry = __atomic_load_n(&set[way], __ATOMIC_RELAXED);
        const CacheWord *rule = &cache->rules[entry % COUNT_OF(cache->rules)];

        if (LIKELY(entry >> CACHE_RULE_BITS == address))
            return (Rule){.bits = __atomic_load_n(rule, __ATOMIC_RELAXED)};
    }
    return rule_of_kind(RULE_NONE);
}

/* May push another address out, or do nothing if there is no room for the rule. */
void rule_cache_add(RuleCache *cache, Addr address, Rule rule);

void rule_cache_clear(RuleCache *cache);
