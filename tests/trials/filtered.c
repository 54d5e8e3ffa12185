/* filtered CALLS COMMAND...: runs the command as systemd's SystemCallFilter= does. CALLS has names
 * with spaces between them, and any other system call kills the process. */
#include "testing.h"

#include <seccomp.h>
#include <string.h>
#include <unistd.h>

int main(int count, char **arguments)
{
    scmp_filter_ctx filter = seccomp_init(SCMP_ACT_KILL_PROCESS);

    REQUIRE(count > 2 && filter);
    for (char *name = strtok(arguments[1], " "); name; name = strtok(NULL, " ")) {
        int number = seccomp_syscall_resolve_name(name);

        /* Another processor's calls have negative numbers. */
        REQUIRE(number < 0 || seccomp_rule_add(filter, SCMP_ACT_ALLOW, number, 0) == 0);
    }
    REQUIRE(seccomp_load(filter) == 0);
    execvp(arguments[2], arguments + 2);
    perror(arguments[2]);
    return 127;
}
