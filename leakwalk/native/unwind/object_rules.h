/* Rules for the code of loaded objects: from dwarf_rules.c or, on ARM, from arm_rules.c. */
#pragma once

#include "native/unwind/rule.h"

/* `pc` is a return address or, if `is_interrupted`, the next instruction to run. Generated code
 * gets RULE_UNKNOWN. */
Rule object_rule(Addr pc, bool is_interrupted);
