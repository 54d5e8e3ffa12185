/* How this process writes all its files. */
#pragma once

#include "core/base/output.h"

typedef struct {
    bool is_durable;   /* A file is on the disk before it replaces the last, for a power cut. */
    unsigned new_mode; /* Before the umask. */

    /* If set, it gets the content, uncompressed, and no file is touched. */
    Output *diverted;

    /* For tests: which of the calls that writing needs is to fail, from 1, and the count so far. */
    int failing_call, calls;
} FileSettings;

extern FileSettings file_settings;
