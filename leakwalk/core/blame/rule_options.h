/* The values of the options that say who is blamed, and changes to them in a live process. */
#pragma once

#include "core/blame/view.h"

void parse_rule(const char *argument, RuleKind kind, const char *pattern);
void parse_rules_file(const char *argument, const char *path);
Blame parse_blame(const char *argument, const char *value);

/* The count for a target, from a list such as "1,arm:2". */
unsigned parse_skip_frames(const char *argument, const char *value, const char *own_target);

/* Takes one of those options without its dashes, or "remove" and a pattern, and may change the
 * text. Gives NULL, or what is wrong. The caller applies a new ignore-fn, unless it says that it
 * cannot. */
const char *rule_change(char *request, bool can_ignore);

/* As rule_change takes them. */
void rule_list_all(Output *out);
