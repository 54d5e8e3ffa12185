/* The tool's side of the functions that run in the preload object. Those are the few that need the
 * C library: to set errno, or to print. See direct_entry.h for the rest. */
#pragma once

#include "valgrind/platform/valgrind_api.h"

/* Before the options are read. */
void replacement_register(void);
void replacement_init(void);

/* The running thread has called a function, and is about to go on in the preload object. */
void replacement_note_call(Addr function, UWord result, Int error);

/* False unless the request is one of preload_requests.h. */
Bool replacement_handle_request(ThreadId thread, const UWord *arguments);
