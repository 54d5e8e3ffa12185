/* The words of the profile file, for its writer and its reader. docs/design/profile-format.md
 * explains them. A release reads every earlier version, so a change of meaning needs a new one. A
 * new record, or a new field at a record's end, does not: readers pass over those that they do not
 * know. */
#pragma once

#define PROFILE_MAGIC "leakwalk-profile"
enum { PROFILE_VERSION = 3 };

/* Stands for a field that has no value. */
#define PROFILE_NONE "-"

/* The names under which Profile.lost_through and Profile.suppressed are measures. */
#define PROFILE_LOST_THROUGH "through"
#define PROFILE_SUPPRESSED "suppressed"

/* Each list is in the order of its enum. */
#define PROFILE_ROOT_CONTEXTS "whole", "cut", "start-up", "chunk"
#define PROFILE_SNAPSHOT_KINDS "totals", "plain", "detailed", "peak"
#define PROFILE_ROOT_KINDS "global", "tls", "mapping", "stack", "register"
