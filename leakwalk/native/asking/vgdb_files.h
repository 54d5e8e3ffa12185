/* The two pipes and the shared file through which vgdb talks to the process in `proc`. They are
 * found from the pipe that it has open, so its TMPDIR, --vgdb-prefix and namespaces do not matter.
 */
#pragma once

#include <stdbool.h>

enum { VGDB_COMMANDS, VGDB_REPLIES, VGDB_SHARED, VGDB_FILES };

typedef struct {
    int descriptors[VGDB_FILES]; /* O_PATH. */
} VgdbFiles;

/* False unless all three are of the right kind and have one owner. The process could otherwise have
 * root's vgdb write to any file. */
bool vgdb_files_open(VgdbFiles *files);
void vgdb_files_close(const VgdbFiles *files);

/* Makes the links by which a child's vgdb finds them with this prefix, or removes them. */
bool vgdb_files_link(const VgdbFiles *files, const char *prefix);
void vgdb_files_unlink(const char *prefix);

/* In that child: has exec keep only these and the standard descriptors. Gives vgdb's environment.
 */
char **vgdb_files_hand_over(const VgdbFiles *files);
