/* Writes the file that holds all that a run knows, with no rule applied. */
#pragma once

#include "core/base/output.h"
#include "core/model/profile.h"

void profile_write(Output *out, const Profile *profile);
