/* The system calls by which a program waits for events, as record/ledger/waits.h means that. */
#pragma once

#include "valgrind/platform/valgrind_api.h"

Bool call_waits_for_events(UInt number, const UWord *arguments);
