/* allow_calls ACTION NUMBERS COMMAND...: runs the command under a seccomp filter that allows the
 * system calls with these numbers, and gives any other the action. */
#include "testing.h"

#include <linux/filter.h>
#include <linux/seccomp.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

int main(int count, char **arguments)
{
    static struct sock_filter steps[BPF_MAXINSNS] = {BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0)};
    struct sock_fprog filter = {1, steps};

    REQUIRE(count > 3);
    for (char *number = strtok(arguments[2], " "); number; number = strtok(NULL, " ")) {
        steps[filter.len++] =
            (struct sock_filter)BPF_JUMP(BPF_JMP | BPF_JEQ, strtoul(number, NULL, 0), 0, 1);
        steps[filter.len++] = (struct sock_filter)BPF_STMT(BPF_RET, SECCOMP_RET_ALLOW);
    }
    steps[filter.len++] = (struct sock_filter)BPF_STMT(BPF_RET, strtoul(arguments[1], NULL, 0));
    REQUIRE(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0);
    REQUIRE(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) == 0);
    execvp(arguments[3], arguments + 3);
    return 127;
}
