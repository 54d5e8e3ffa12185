/* leakwalk-report's command line. */
#pragma once

#include "core/base/option_values.h"
#include "core/model/profile.h"
#include "core/options/report_options.h"
#include "report/host/host.h"

/* Answers --help and --version itself, and exits. */
void options_parse(char **arguments, const char *list_of_commands);

/* Sets the views up for a profile. */
void options_apply_to(const Profile *profile);

/* How many rows a listing shows. */
unsigned options_most_lines(void);
