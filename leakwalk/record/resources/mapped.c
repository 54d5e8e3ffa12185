#include "record/resources/mapped.h"

#include "core/base/range_map.h"

typedef struct {
    MappedRange range;
    Resource resource;
    SiteId site;
    bool was_reserved;
    ULong since; /* The resources' changes when it was counted. */
} Piece;

static AddressMap counted = {.record_size = sizeof(Piece)};
static AddressMap reserved = {.record_size = sizeof(Piece)};

static size_t size_of(const Piece *piece)
{
    return range_last(&piece->range) - piece->range.first + 1;
}

static void count(const Piece *piece, Addr first, Addr last)
{
    Piece stamped = *piece;

    resource_add(piece->resource, piece->site, last - first + 1);
    stamped.since = resource_totals(false).changes;
    range_add(&counted, first, last, &stamped);
}

static void uncount_part(const void *record, Addr first, Addr last, void *data)
{
    const Piece *piece = record;

    (void)data;
    resource_remove(piece->resource, piece->site, size_of(piece));
    if (piece->range.first < first)
        resource_add(piece->resource, piece->site, first - piece->range.first);
    if (last < range_last(&piece->range))
        resource_add(piece->resource, piece->site, range_last(&piece->range) - last);
}

void mapped_remove(Addr start, size_t length)
{
    if (length) {
        range_remove(&counted, start, start + length - 1, uncount_part, NULL);
        range_remove(&reserved, start, start + length - 1, NULL, NULL);
    }
}

void mapped_add(Addr start, size_t length, ContextId context, MappingTraits traits)
{
    mapped_remove(start, length);
    if (!length || resource_is_libraries_own(context))
        return;
    Resource resource = traits.is_of_file ? RESOURCE_FILES : RESOURCE_ANONYMOUS;
    Piece piece = {.resource = resource,
                   .site = resource_site(resource, context),
                   .was_reserved = traits.is_reserved};

    if (traits.is_reserved)
        range_add(&reserved, start, start + length - 1, &piece);
    else
        count(&piece, start, start + length - 1);
}

static const Piece *counted_at(Addr address)
{
    const Piece *piece = range_from(&counted, address);

    return piece && piece->range.first <= address ? piece : NULL;
}

void mapped_extend(Addr start, size_t length, ContextId context, MappingTraits traits)
{
    const Piece *before = length && !traits.is_reserved ? counted_at(start - 1) : NULL;
    Addr first = before ? before->range.first : start;

    mapped_add(first, start - first + length, context, traits);
}

/* An arena that is made accessible step by step is one mapping. */
static void count_part(const void *record, Addr first, Addr last, void *data)
{
    const Piece *piece = record;
    const Piece *before = counted_at(first - 1);

    (void)data;
    if (before && before->was_reserved && before->resource == piece->resource &&
        before->site == piece->site) {
        first = before->range.first;
        range_remove(&counted, first, last, uncount_part, NULL);
    }
    count(piece, first, last);
}

void mapped_make_accessible(Addr start, size_t length)
{
    if (length)
        range_remove(&reserved, start, start + length - 1, count_part, NULL);
}

void mapped_note_stack(Addr address)
{
    const Piece *found = counted_at(address);

    if (!found || !found->was_reserved)
        return;
    Piece stack = *found;

    /* pthread_create allocates before the thread starts, so a snapshot often falls there. */
    mapped_remove(stack.range.first, size_of(&stack));
    resource_retract(stack.resource, size_of(&stack), stack.since);
}
