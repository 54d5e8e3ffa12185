/* Which arm of a switch a value chooses. Compilers merge equal arms, and drop empty ones, so the
 * code cannot tell. */
#pragma once

#include "record/track/source/outline.h"

/* Gives the values of a program's named constants. False if it does not know one. */
typedef struct {
    bool (*find)(const Token *name, Long *value, const void *data);
    const void *data;
} Constants;

typedef struct {
    unsigned first, last; /* Its lines. Both are 0 if it is not known. */
    unsigned way_out;     /* The line to name for a release that it lacks. */
} SwitchArm;

/* The value has so many bytes. A switch that has no arm for it stands for that arm. */
SwitchArm cases_arm_for(const Statement *chooser, ULong value, unsigned bytes, Constants constants);
