/* The file calls that a host supplies to core/saving/. posix/ has them for a host with a C library.
 * Each that gives an int gives 0, or an errno. */
#pragma once

#include "core/base/types.h"

#include <errno.h>

/* As an owner or a group: leave it as it is. */
#define SAME_ID (~0U)

/* None follows a link in the path's last part, unless it says so. All are closed on exec. */
typedef enum {
    OPEN_NEW,          /* To write. It must not be there yet. */
    OPEN_SCRATCH,      /* The same, to read as well, and out of the program's sight. */
    OPEN_TO_TRY,       /* To write, by the rights that the process has at present. */
    OPEN_TO_OVERWRITE, /* To write, by any means that the host has. So are the next two. */
    OPEN_STREAM,       /* To append. */
    OPEN_DESCRIPTOR,   /* To append, through a link of the system's such as /dev/stdout. */
    OPEN_TO_READ,      /* By any means too. */
    OPEN_TO_SYNC,      /* A folder, to read. */
} Opening;

typedef struct {
    unsigned mode; /* As st_mode. */
    unsigned user, group;
    ULong size;
} FileStatus;

int host_open(const char *path, Opening opening, unsigned mode, int *descriptor);
int host_close(int descriptor);

/* Both take the most bytes in `count`, and leave there how many they moved. A write that fails
 * raises no signal that the profiled program could see. */
int host_write(int descriptor, const char *bytes, size_t *count);
int host_read_at(int descriptor, ULong offset, char *bytes, size_t *count);

/* Cuts the file to nothing, and goes back to its start. */
int host_empty(int descriptor);
int host_sync(int descriptor);
int host_set_owner(int descriptor, unsigned user, unsigned group);
int host_set_mode(int descriptor, unsigned mode);

/* Of a link itself, and not of its target. */
int host_status(const char *path, FileStatus *status);
int host_rename(const char *from, const char *to);
void host_remove(const char *path);

/* Without opening it. */
int host_may_write(const char *path);

/* Interned, or NULL. */
const char *host_link_target(const char *path);

const char *host_error_text(int error);
unsigned host_effective_user(void);

/* Where a file can go that cannot be made beside a path, or NULL. With no path, the folder for
 * temporary files. */
const char *host_spare_folder(const char *beside_path);
