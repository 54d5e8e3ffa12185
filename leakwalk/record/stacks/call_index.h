/* Finds the call with a given key. The caller holds the recorder's lock. */
#pragma once

#include "core/model/calls.h"

/* Adds it if it is new. Expected O(1). The code must still be loaded. */
const Call *call_intern(CallKey key);

/* Other code has taken the place of its caller, so the same key makes a new call. */
void call_retire(Call *call);

/* Retires the calls of objects that have been marked as unloaded. It costs their calls, and a step
 * for each object that is still loaded. */
void calls_retire_unloaded(void);

/* The same code is loaded at the same address again, so its calls and their contexts serve again.
 */
void calls_restore(const CodeObject *object);
