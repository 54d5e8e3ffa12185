/* From profile files to diagnostics. It has only one file's graph in memory at a time. */
#pragma once

#include "core/verdict/verdict.h"
#include "report/diagnostics/diagnostics.h"
#include "report/profiles/input.h"

/* The loss records that `leaks` would show or count as errors. Fails if a run was not checked. */
Diagnostics diagnostics_of_leaks(Input *input);

/* What `verdict_of` finds. Lost blocks that neither the run nor --suppressions has suppressed are
 * errors, and so is a run that was not checked for leaks. */
Diagnostics diagnostics_of_verdicts(Input *input, Verdict (*verdict_of)(Input *input));
