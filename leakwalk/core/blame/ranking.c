#include "core/blame/ranking.h"

#include "core/blame/labels.h"

const char *ranking_label(ContextId context)
{
    return label_frame(view_frame(view_for_lists(context)));
}

static int most_bytes_first(const void *first, const void *second)
{
    const Rank *one = first;
    const Rank *other = second;

    return THREE_WAY(other->bytes, one->bytes) ?: strcmp(one->label, other->label);
}

Ranking ranking_start(void)
{
    return (Ranking){.ranks = NEW_ARRAY(Rank)};
}

void ranking_add(Ranking *ranking, const char *label, Share share)
{
    bool is_new;
    unsigned number = hash_number(&ranking->labels, (uintptr_t)label, &is_new);

    if (is_new)
        array_add(ranking->ranks, &(Rank){.label = label, .largest = share});
    Rank *rank = ARRAY_AT(Rank, ranking->ranks, number);
    rank->bytes += share.bytes;
    rank->blocks += share.blocks;
    rank->stacks++;
    if (share.bytes > rank->largest.bytes)
        rank->largest = share;
}

Array *ranking_finish(Ranking *ranking)
{
    hash_destroy(&ranking->labels);
    array_sort(ranking->ranks, most_bytes_first);
    return ranking->ranks;
}

Array *ranking_of(const Array *usage)
{
    Ranking ranking = ranking_start();

    for (size_t i = 0; i < array_size(usage); i++) {
        Share share = *ARRAY_AT(Share, usage, i);

        ranking_add(&ranking, ranking_label(share.context), share);
    }
    return ranking_finish(&ranking);
}

typedef struct {
    Ranking ranking;
    Share share;
} WrapperTally;

static void add_wrapper(SourceFrame *frame, void *data)
{
    WrapperTally *tally = data;

    ranking_add(&tally->ranking, label_function(frame), tally->share);
}

Array *ranking_of_wrappers(const Array *usage)
{
    WrapperTally tally = {.ranking = ranking_start()};

    for (size_t i = 0; i < array_size(usage); i++) {
        tally.share = *ARRAY_AT(Share, usage, i);
        view_each_passed_wrapper(tally.share.context, add_wrapper, &tally);
    }
    return ranking_finish(&tally.ranking);
}

Array *usage_take_labelled(Array *usage, const char *label, const char *(*label_of)(ContextId))
{
    Array *taken = NEW_ARRAY(Share);
    size_t kept = 0;

    for (size_t i = 0; i < array_size(usage); i++) {
        Share share = *ARRAY_AT(Share, usage, i);

        if (label_of(share.context) == label)
            array_add(taken, &share);
        else
            *ARRAY_AT(Share, usage, kept++) = share;
    }
    array_truncate(usage, kept);
    return taken;
}
