/* Writes the file that holds all that a run knows, with no rule applied. */
#pragma once

#include "core/base/output.h"
#include "core/model/profile.h"

/* The graph, if there is one, goes between these two, since a scan can add to the profile's rows.
 */
void profile_write_heading(Output *out, const Run *run);
void profile_write_rest(Output *out, const Profile *profile);
