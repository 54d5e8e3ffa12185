/* The words of the profile file, for its writer and its reader. docs/profile-format.md explains
 * them. A release reads every earlier version, so a change of meaning needs a new one. */
#pragma once

#include "walk/kind_names.h"

#define PROFILE_MAGIC "leakwalk-profile"
enum { PROFILE_VERSION = 1 };

/* Stands for a field that has no value. */
#define PROFILE_NONE "-"

/* The last are the LeakKinds. */
typedef enum {
    PROFILE_LIVE,
    PROFILE_PEAK,
    PROFILE_TOTAL,
    PROFILE_TEMPORARY,
    PROFILE_FREED,
    PROFILE_FIRST_KIND,
    PROFILE_MEASURES = PROFILE_FIRST_KIND + LEAK_GARBAGE + 1
} ProfileMeasure;

/* Each list is in the order of its enum. */
#define PROFILE_LEAK_KINDS "reachable", "possible", "indirect", "definite", "garbage"
#define PROFILE_MEASURE_NAMES "live", "peak", "total", "temporary", "freed", PROFILE_LEAK_KINDS
#define PROFILE_ROOT_CONTEXTS "whole", "cut", "start-up", "chunk"
#define PROFILE_SNAPSHOT_KINDS "totals", "plain", "detailed", "peak"
#define PROFILE_ROOT_KINDS "global", "tls", "mapping", "stack", "register"
