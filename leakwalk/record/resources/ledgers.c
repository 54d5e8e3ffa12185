#include "record/resources/ledgers.h"

#include "core/blame/libraries.h"
#include "core/blame/loader.h"
#include "record/ledger/timeline.h"
#include "record/stacks/context_tree.h"

Ledger *resource_ledger(Resource resource)
{
    /* The profile's clock can count the heap's bytes, which these must not add to. */
    static Clock own_clock;
    static Ledger ledgers[RESOURCES];

    if (UNLIKELY(!ledgers[resource].clock))
        ledgers[resource] = ledger_start(resource_names[resource].name,
                                         resource_names[resource].has_bytes ? "B" : "", &own_clock);
    return &ledgers[resource];
}

static struct {
    const Ledger *heap;
    ULong stamp;
    OtherTotals totals;
} peak;

void resources_follow_peak(const Ledger *heap)
{
    peak.heap = heap;
    peak.stamp = heap->peak_sum;
    peak.totals = resource_totals(false);
}

OtherTotals resource_totals(bool at_peak)
{
    OtherTotals totals = {.are_known = true};

    if (at_peak && peak.stamp == peak.heap->peak_sum)
        return peak.totals;
    for (Resource other = RESOURCE_FIRST_OTHER; other < RESOURCES; other++) {
        totals.amounts[other] = resource_ledger(other)->live.heap;
        totals.changes += resource_ledger(other)->changes;
    }
    return totals;
}

static void retract_from(OtherTotals *totals, Resource resource, size_t amount, ULong since)
{
    if (totals->changes >= since)
        totals->amounts[resource] -= MIN(amount, totals->amounts[resource]);
}

void resource_retract(Resource resource, size_t amount, ULong since)
{
    const Timeline *timeline = peak.heap ? timeline_of(peak.heap) : NULL;

    retract_from(&peak.totals, resource, amount, since);
    for (size_t i = 0; timeline && i < array_size(timeline->stored); i++)
        retract_from(&ARRAY_AT(Snapshot, timeline->stored, i)->others, resource, amount, since);
}

static Ledger *ledger_to_change(Resource resource)
{
    if (peak.heap && peak.stamp != peak.heap->peak_sum)
        resources_follow_peak(peak.heap);
    return resource_ledger(resource);
}

static bool is_library(const CodeObject *object)
{
    enum { UNKNOWN, USERS, LIBRARY };
    static Table verdicts; /* By object. */

    if (!object)
        return false;
    uint8_t *verdict = TABLE_REACH(uint8_t, verdicts, object->id);
    if (*verdict == UNKNOWN)
        *verdict = frame_is_standard_library(&(SourceFrame){.object = object}) ? LIBRARY : USERS;
    return *verdict == LIBRARY;
}

static ContextId past_libraries(ContextId context)
{
    while (!context_is_root(context) && is_library(context_call(context)->object))
        context = context_by_id(context)->parent;
    return context;
}

bool resource_is_libraries_own(ContextId context)
{
    return context_is_root(past_libraries(context));
}

static bool is_static_program(void)
{
    for (unsigned id = 0; id < all_objects.count; id++) {
        if (is_library(object_by_id(id)))
            return false;
    }
    return true;
}

/* A function that has left by a tail call, as fopen does, is a frame of its caller's call. */
static ContextId without_callee(ContextId context)
{
    const Call *call = context_call(context);

    if (!(call->key.flags & CALL_LEFT) || !is_library(call->target_object))
        return context;
    ContextId plain =
        context_child(context_by_id(context)->parent,
                      (CallKey){call->key.return_address, .flags = call->key.flags & ~CALL_LEFT});
    return plain == CONTEXT_OVERFLOW ? context : plain;
}

static ContextId context_to_charge(Resource resource, ContextId context)
{
    ContextId users = past_libraries(context);

    /* There the C library cannot be told from the rest, but it is what makes a system call. */
    if (resource != RESOURCE_THREADS && !context_is_root(users) && is_static_program())
        users = context_by_id(users)->parent;
    if (context_is_root(users))
        return context;
    /* On x86 every system call is made from within the loader, so the call before it tells. */
    if (!resource_names[resource].has_bytes || context == users ||
        !context_is_in_loader(context_by_id(context)->parent))
        return without_callee(users);
    while (context_by_id(context)->parent != users)
        context = context_by_id(context)->parent;
    return context;
}

SiteId resource_site(Resource resource, ContextId context)
{
    Sites *sites = &resource_ledger(resource)->sites;

    context = context_to_charge(resource, context);
    return site_of_context(sites, context) ?: sites_add(sites, (Site){.context = context});
}

void resource_add(Resource resource, SiteId site, size_t amount)
{
    Ledger *ledger = ledger_to_change(resource);

    ledger_add(ledger, site, amount, 0);
    ledger_commit(ledger, amount, 0);
}

void resource_remove(Resource resource, SiteId site, size_t amount)
{
    Ledger *ledger = ledger_to_change(resource);

    ledger_remove(ledger, site_at(&ledger->sites, site), amount, 0, false);
    ledger_commit(ledger, 0, amount);
}
