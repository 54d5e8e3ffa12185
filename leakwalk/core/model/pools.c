#include "core/model/pools.h"

bool pools_are_in_use;

const char *verdict_of_kind(LeakKind kind)
{
    return kind == LEAK_GARBAGE && pools_are_in_use ? "kept only by a pool: no root reaches it"
                                                    : leak_kinds[kind].verdict;
}
