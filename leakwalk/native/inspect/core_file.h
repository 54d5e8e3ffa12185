/* Opens a core of any target, from the kernel, from gcore or from an emulator. */
#pragma once

#include "native/inspect/subject.h"

/* Makes it the process that `proc` stands for, or abandons the walk. `program` can be NULL. */
Subject core_file_open(const char *path, const char *program);
