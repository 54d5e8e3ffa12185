#include "native/library/unwind/rule_cache.h"

enum { MOST_PROBES = 64 };

/* Number 0 stays RULE_NONE, since an empty entry names it. It also stands for "no room". */
static unsigned number_of(RuleCache *cache, Rule rule)
{
    unsigned first = rule.bits * 0x9e3779b97f4a7c15ULL >> (64 - CACHE_RULE_BITS);

    for (unsigned probe = 0; probe < MOST_PROBES; probe++) {
        unsigned number = (first + probe) % (COUNT_OF(cache->rules) - 1) + 1;
        ULong found = __sync_val_compare_and_swap(&cache->rules[number], 0, rule.bits);

        if (found == 0 || found == rule.bits)
            return number;
    }
    return 0;
}

void rule_cache_add(RuleCache *cache, Addr address, Rule rule)
{
    /* Without volatile, clang 14 makes the last exchange a call of libatomic on x86. */
    volatile CacheWord *set = rule_cache_set(cache, address);
    ULong entry = (ULong)address << CACHE_RULE_BITS | number_of(cache, rule);

    if (entry >> CACHE_RULE_BITS != address)
        return;
    /* The newest goes first, and the oldest drops out. */
    for (unsigned way = 0; way < CACHE_WAYS && entry; way++)
        entry = __atomic_exchange_n(&set[way], entry, __ATOMIC_RELAXED);
}

void rule_cache_clear(RuleCache *cache)
{
    for (unsigned set = 0; set < COUNT_OF(cache->sets); set++) {
        for (CacheWord *entry = cache->sets[set]; entry < cache->sets[set] + CACHE_WAYS; entry++) {
            /* To write to all would make every page resident. */
            if (__atomic_load_n(entry, __ATOMIC_RELAXED))
                __atomic_store_n(entry, 0, __ATOMIC_RELAXED);
        }
    }
}
