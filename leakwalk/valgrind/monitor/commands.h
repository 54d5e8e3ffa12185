/* The monitor commands. Each takes the rest of its line, trimmed, and may change it. */
#pragma once

#include "valgrind/platform/valgrind_api.h"

/* file_commands.c */
void command_snapshot(HChar *arguments);
void command_detailed_snapshot(HChar *arguments);
void command_all_snapshots(HChar *arguments);
void command_xtmemory(HChar *arguments);
void command_profile(HChar *arguments);

/* query_commands.c */
void command_summary(HChar *arguments);
void command_top(HChar *arguments);
void command_mark(HChar *arguments);
void command_growth(HChar *arguments);
void command_block(HChar *arguments);
void command_stacks(HChar *arguments);
void command_threads(HChar *arguments);
void command_memory(HChar *arguments);

/* walk_commands.c */
void command_why(HChar *arguments);
void command_who_points_at(HChar *arguments);
void command_retainers(HChar *arguments);
void command_types(HChar *arguments);

/* rule_command.c */
void command_rule(HChar *arguments);

/* idle_command.c */
void command_idle(HChar *arguments);

/* sample_command.c */
void command_sample(HChar *arguments);

/* leak_command.c */
void command_leak_check(HChar *arguments);
