/* A finding in words. */
#pragma once

#include "core/model/profile.h"
#include "core/verdict/finding.h"

/* Gives each Finding its sentence and its details. */
void findings_describe(Array *findings, const Profile *profile);
