#include "blame/ranking.h"

#include "blame/labels.h"

const HChar *ranking_label(ContextId context)
{
    return label_frame(view_frame(view_blamed(context, BLAME_USER)));
}

static Int most_bytes_first(const void *first, const void *second)
{
    const Rank *one = first;
    const Rank *other = second;

    return THREE_WAY(other->bytes, one->bytes) ?: VG_(strcmp)(one->label, other->label);
}

Ranking ranking_start(void)
{
    return (Ranking){NEW_ARRAY(Rank), VG_(newFM)(VG_(malloc), "labels", VG_(free), NULL)};
}

void ranking_add(Ranking *ranking, const HChar *label, Share share)
{
    UWord index;

    if (!VG_(lookupFM)(ranking->index_of_label, NULL, &index, (UWord)label)) {
        index = VG_(addToXA)(ranking->ranks, &(Rank){.label = label, .largest = share});
        VG_(addToFM)(ranking->index_of_label, (UWord)label, index);
    }
    Rank *rank = ARRAY_AT(Rank, ranking->ranks, (Word)index);
    rank->bytes += share.bytes;
    rank->blocks += share.blocks;
    if (share.bytes > rank->largest.bytes)
        rank->largest = share;
}

XArray *ranking_finish(Ranking *ranking)
{
    VG_(deleteFM)(ranking->index_of_label, NULL, NULL);
    array_sort(ranking->ranks, most_bytes_first);
    return ranking->ranks;
}

XArray *ranking_of(XArray *usage)
{
    Ranking ranking = ranking_start();

    for (Word i = 0; i < array_size(usage); i++) {
        Share share = *ARRAY_AT(Share, usage, i);

        ranking_add(&ranking, ranking_label(share.context), share);
    }
    VG_(deleteXA)(usage);
    return ranking_finish(&ranking);
}
