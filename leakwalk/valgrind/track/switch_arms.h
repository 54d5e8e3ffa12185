/* Finds the arm that a teardown took of a switch on its holder, from the value that it read. It
 * needs the source, and debug info for the cases' names. */
#pragma once

#include "record/track/source/cases.h"
#include "valgrind/track/field_uses.h"
#include "valgrind/track/holder_bytes.h"
#include "valgrind/track/scope.h"

typedef struct {
    Scope scope;
    const Statement *chooser; /* NULL if no such switch is known. */
    SwitchArm arm;
} TakenArm;

/* Of the route's last such switch. `uses` is as field_uses_of gives it. */
TakenArm switch_arms_find(const CallReading *reading, const Array *uses, const HolderBytes *holder);
