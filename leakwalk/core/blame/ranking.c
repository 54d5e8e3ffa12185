#include "blame/ranking.h"

#include "blame/labels.h"

const HChar *ranking_label(ContextId context)
{
    return label_frame(view_frame(view_for_lists(context)));
}

static Int most_bytes_first(const void *first, const void *second)
{
    const Rank *one = first;
    const Rank *other = second;

    return THREE_WAY(other->bytes, one->bytes) ?: VG_(strcmp)(one->label, other->label);
}

Ranking ranking_start(void)
{
    return (Ranking){NEW_ARRAY(Rank), VG_(HT_construct)("labels")};
}

void ranking_add(Ranking *ranking, const HChar *label, Share share)
{
    typedef struct {
        VgHashNode node;
        Word number; /* Of the rank, from 1. */
    } Label;
    Label *known = HASH_NODE(Label, ranking->by_label, (UWord)label);

    if (!known->number)
        known->number = VG_(addToXA)(ranking->ranks, &(Rank){.label = label, .largest = share}) + 1;
    Rank *rank = ARRAY_AT(Rank, ranking->ranks, known->number - 1);
    rank->bytes += share.bytes;
    rank->blocks += share.blocks;
    if (share.bytes > rank->largest.bytes)
        rank->largest = share;
}

XArray *ranking_finish(Ranking *ranking)
{
    VG_(HT_destruct)(ranking->by_label, VG_(free));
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
