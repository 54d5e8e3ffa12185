/* The tests as a host of core/: one that can be watched, and made to run out of memory. */
#pragma once

#include <sanitizer/lsan_interface.h>
#include <setjmp.h>

#include "support/cases.h"

typedef struct {
    size_t mapped_bytes;  /* For arenas, at present. */
    unsigned maps;        /* How many have been asked for. */
    unsigned refused_map; /* The number of one that fails, from 1. */
    unsigned chances;     /* That a walk has given the host to abandon it. */
    unsigned milliseconds;
    GString *option_file; /* What any file that an option names holds. */
    jmp_buf *on_stop;
    const char *reason;
} Host;

extern Host host;

/* What has been logged since the last call. Interned. */
const char *host_take_log(void);

/* Why the statement abandoned a walk, refused an option or failed a check. NULL if it did not. The
 * last two end a real host, so what the statement leaves behind is no leak. */
#define WHY_STOPPED(statement)                                                                     \
    ({                                                                                             \
        jmp_buf on_stop;                                                                           \
        host.on_stop = &on_stop;                                                                   \
        host.reason = NULL;                                                                        \
        __lsan_disable();                                                                          \
        if (!setjmp(on_stop))                                                                      \
            statement;                                                                             \
        __lsan_enable();                                                                           \
        host.on_stop = NULL;                                                                       \
        host.reason;                                                                               \
    })

/* For what has no destructor, because it lasts as long as a real host. */
#define LASTING(type) ((type *)host_keep(NEW(type)))
void *host_keep(void *memory);
