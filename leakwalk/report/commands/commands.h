/* leakwalk-report's commands. Each writes to the file and gives the exit status. */
#pragma once

#include "report/host/output.h"
#include "report/options.h"

int command_top(OutputFile *file, const Profile *profile);
int command_why(OutputFile *file, const Profile *profile);
int command_massif(OutputFile *file, const Profile *profile);
int command_callgrind(OutputFile *file, const Profile *profile);
int command_folded(OutputFile *file, const Profile *profile);
int command_pprof(OutputFile *file, const Profile *profile);
int command_html(OutputFile *file, const Profile *profile);

/* Takes two. */
int command_diff(OutputFile *file, const Profile *profiles);
