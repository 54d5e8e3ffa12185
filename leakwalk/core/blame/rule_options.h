/* The values of the options that say who is blamed. */
#pragma once

#include "core/blame/view.h"

void parse_rule(const char *argument, RuleKind kind, const char *pattern);
void parse_rules_file(const char *argument, const char *path);
Blame parse_blame(const char *argument, const char *value);

/* The count for a target, from a list such as "1,arm:2". */
unsigned parse_skip_frames(const char *argument, const char *value, const char *own_target);
