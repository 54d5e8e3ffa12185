/* Works out the rule for a place in the code, which takes microseconds. */
#pragma once

#include "native/library/unwind/machine.h"
#include "native/library/unwind/object_rules.h"

/* For one thread at a time. A zeroed one is ready. */
typedef struct {
    Readable readable;
    LoadedObject object;
    RuleScratch scratch;
} RuleFinder;

void rule_finder_init(void);

/* For any value that was found where a return address should be. */
Rule rule_at_return(RuleFinder *finder, Addr address);

/* Here alone, `return_at` may be 0: the return address is then in the link register. */
Rule rule_at_interruption(RuleFinder *finder, const Interrupted *place);
