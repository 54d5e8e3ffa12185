#include "core/model/leak_kinds.h"

#include "core/base/text.h"

const LeakKindNames leak_kinds[LEAK_KINDS] = {
    [LEAK_REACHABLE] = {"reachable", "still reachable", "Leak_StillReachable", "R", "held by"},
    [LEAK_POSSIBLE] = {"possible", "possibly lost", "Leak_PossiblyLost", "P",
                       "possibly lost, held by"},
    [LEAK_INDIRECT] = {"indirect", "indirectly lost", "Leak_IndirectlyLost", "I",
                       "lost: no root reaches it"},
    [LEAK_DEFINITE] = {"definite", "definitely lost", "Leak_DefinitelyLost", "D",
                       "lost: no root reaches it"},
    [LEAK_GARBAGE] = {"garbage", "awaiting collection", NULL, "G",
                      "garbage that awaits collection"},
};

const char *leak_kind_list(void)
{
    const char *list = leak_kinds[0].name;

    for (unsigned kind = 1; kind < MEMCHECK_KINDS; kind++)
        list = text_format("%s,%s", list, leak_kinds[kind].name);
    return list;
}
