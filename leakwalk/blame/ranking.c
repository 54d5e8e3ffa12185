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

static void add_share(XArray *ranks, WordFM *index_of_label, Share share)
{
    const HChar *label = ranking_label(share.context);
    UWord index;

    if (!VG_(lookupFM)(index_of_label, NULL, &index, (UWord)label)) {
        index = VG_(addToXA)(ranks, &(Rank){.label = label, .largest = share});
        VG_(addToFM)(index_of_label, (UWord)label, index);
    }
    Rank *rank = ARRAY_AT(Rank, ranks, (Word)index);
    rank->bytes += share.bytes;
    rank->blocks += share.blocks;
    if (share.bytes > rank->largest.bytes)
        rank->largest = share;
}

XArray *ranking_of(XArray *usage)
{
    XArray *ranks = NEW_ARRAY(Rank);
    WordFM *index_of_label = VG_(newFM)(VG_(malloc), "labels", VG_(free), NULL);

    for (Word i = 0; i < array_size(usage); i++)
        add_share(ranks, index_of_label, *ARRAY_AT(Share, usage, i));
    VG_(deleteFM)(index_of_label, NULL, NULL);
    VG_(deleteXA)(usage);
    array_sort(ranks, most_bytes_first);
    return ranks;
}
