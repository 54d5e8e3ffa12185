/* Loss records as Valgrind's errors, which brings suppressions, XML and --error-exitcode. */
#pragma once

#include "core/answers/losses.h"
#include "valgrind/platform/valgrind_api.h"

void leak_errors_register(void);

/* Valgrind loads only the suppressions that bear the tool's name, so the tool takes memcheck's
 * while they are read. If it did so any earlier, Valgrind would also demand ld.so's symbols. */
void leak_errors_pose_as_memcheck(Bool posing);

/* A Recorder's `report_loss`. */
bool leak_errors_report(const LossReport *report, bool prints, bool is_error);

/* Counts an error that nothing can suppress, so that --error-exitcode fails. */
void leak_errors_count_missed_check(void);
