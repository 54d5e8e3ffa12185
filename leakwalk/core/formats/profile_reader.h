#pragma once

#include "report/profile/profile.h"

#include <stdio.h>

/* Gives NULL, or what is wrong with the file, to follow its name. */
const char *profile_read(FILE *file, Profile *profile);
