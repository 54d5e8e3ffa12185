/* When the profile is written, and under what names. */
#pragma once

#include "base/valgrind_api.h"

/* Refuses a name that cannot be written, before the run and not after it. */
void saving_init(void);
void saving_forked(void);

/* Call often. It writes when --write-every is due. */
void saving_tick(void);

/* NAME.1, NAME.2 and so on. */
void saving_write_numbered(void);

/* A successful exec never comes back to the tool. */
void saving_before_exec(void);
void saving_write_final(void);

/* For the user's requests. Each gives NULL, or what went wrong. */
const HChar *saving_write_timeline(const HChar *path);
const HChar *saving_write_present(const HChar *path, Bool detailed);
const HChar *saving_write_xtree(const HChar *path);
