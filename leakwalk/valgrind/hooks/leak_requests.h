/* The leak requests of memcheck.h. Its others are left unanswered, and so give what they give with
 * no Valgrind. */
#pragma once

#include "valgrind/platform/valgrind_api.h"

/* False for any other request. */
Bool leak_requests_handle(const UWord *arguments);
