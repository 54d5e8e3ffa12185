/* What follows the findings: how far they can be trusted, and what to run next. */
#pragma once

#include "core/model/profile.h"

/* An Array of char *. With no finding, the first says so. No advice names an option that the run
 * was given, or one that its recorder refuses. */
Array *remarks_on(const Array *findings, const Profile *profile);
