/* Counts the descriptors that the program has opened, as RESOURCE_DESCRIPTORS. The caller holds the
 * recorder's lock. */
#pragma once

#include "record/resources/ledgers.h"

/* Replaces any that had the number. A negative number is none. */
void descriptor_note_open(int number, ContextId context);

/* For a recorder that cannot see every way to close one. */
void descriptors_keep_only(bool (*is_open)(int number));

/* Of all those from `first` to `last`. Any that was not counted is passed over. */
void descriptors_note_close(unsigned first, unsigned last);
