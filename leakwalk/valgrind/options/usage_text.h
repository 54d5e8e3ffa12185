/* Our part of --help and --help-debug. */
#pragma once

void usage_print(void);
void usage_print_debug(void);
