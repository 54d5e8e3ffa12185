/* The values of the options that say who is blamed. */
#pragma once

#include "blame/view.h"

#define TARGET_NAMES "amd64", "x86", "arm", "arm64"

void parse_rule(const HChar *argument, RuleKind kind, const HChar *pattern);
void parse_rules_file(const HChar *argument, const HChar *path);
Blame parse_blame(const HChar *argument, const HChar *value);

/* The count for a target, from a list such as "1,arm:2". */
UInt parse_skip_frames(const HChar *argument, const HChar *value, const HChar *own_target);
