/* The profile files that a command is given. */
#pragma once

#include "core/formats/profile_file.h"
#include "report/options/options.h"

typedef struct {
    const char *name; /* As the user gave it. */
    ProfileFile file;
    bool is_at_snapshot; /* Its live usage is a snapshot's, which counts no blocks. */
} Input;

/* Reads one, and gives it the names that only the workstation has. Gives NULL, or what is wrong. */
const char *input_read(const char *bytes, size_t length, Input *input);

/* Both fail if it cannot be read. For the second, FILE@N stands for the file as it would have been
 * at that snapshot. */
Input input_load(const char *path);
Input input_load_moment(const char *name);

/* The measure that was asked for, or else `usual`. Fails if the profile lacks it. */
Measure input_measure(const Input *input, Measure usual);
