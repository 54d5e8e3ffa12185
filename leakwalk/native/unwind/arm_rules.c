#include "native/unwind/object_rules.h"

#ifdef __arm__

Rule object_rule(Addr pc, bool is_interrupted)
{
    (void)pc, (void)is_interrupted;
    return rule_of_kind(RULE_UNKNOWN);
}

#endif
