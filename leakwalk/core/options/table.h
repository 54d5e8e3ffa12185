/* Every option of the tool, the native recorder and leakwalk-report, in the order of --help. An
 * option has two rows only if it differs between the programs. */
#pragma once

#include "core/options/options.h"

/* Beside FOR_TOOL and the like. */
enum {
    OPTION_IS_HIDDEN = 8,      /* It is for tests, or leakwalk gives it to itself. */
    OPTION_CAN_CHANGE = 16,    /* While the tool runs, as in memcheck. */
    OPTION_IS_OF_COMMAND = 32, /* It makes the leakwalk command leave Valgrind out. */
};

typedef struct {
    const char *name;    /* NULL in a heading, whose text is `help`. */
    const char *shape;   /* Of the value, for --help. NULL if it takes none. */
    const char *initial; /* The default as it would be typed, or NULL. */
    unsigned flags;
    const char *help;
    const char *short_name; /* Or NULL. */

    /* Where the value goes, which also says what kind it is. With none, the host takes it. */
    bool *boolean;
    int *number;
    unsigned *choice, *leak_kinds, *heuristics;
    ULong *size;
    const char **text;
    void (*take)(const char *argument, const char *value);

    unsigned least, most;       /* Of a number. */
    const char *const *choices; /* They end with NULL. */
} Option;

extern const Option option_table[];
extern const unsigned option_count;
