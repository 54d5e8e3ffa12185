/* What could not be read of the debug info that a command needed. */
#pragma once

#include "report/host/host.h"

/* Says so on standard error, unless that very text has been said. It escapes the text. */
void complain(const char *text);
