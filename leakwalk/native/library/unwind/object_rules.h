/* Rules for the code of loaded objects: from dwarf_rules.c or, on ARM, from arm_rules.c. */
#pragma once

#include "native/library/unwind/loaded_objects.h"
#include "native/library/unwind/rule.h"

#ifdef __arm__
enum { RULE_SCRATCH_BYTES = 8192 };
#else
enum { RULE_SCRATCH_BYTES = 256 };
#endif

/* Room to work in, since the program's stack may have little. Its contents do not matter. */
typedef struct {
    char bytes[RULE_SCRATCH_BYTES];
} __attribute__((aligned(16))) RuleScratch;

/* `pc` is a return address or, if `is_interrupted`, the next instruction to run. */
Rule object_rule(RuleScratch *scratch, const LoadedObject *object, Addr pc, bool is_interrupted);
