/* on_terminal TEXT COMMAND...: runs the command on a terminal of its own, and copies what it shows.
 * Once that includes the text, presses q. Exits with the command's status. */
#include "testing.h"

#include <pty.h>
#include <stdbool.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

int main(int count, char **arguments)
{
    static char shown[1 << 20];
    size_t length = 0;
    bool has_pressed = false;
    int terminal, status;

    REQUIRE(count > 2);

    int child = forkpty(&terminal, NULL, NULL, &(struct winsize){.ws_row = 30, .ws_col = 120});

    if (child == 0)
        execvp(arguments[2], arguments + 2);
    REQUIRE(child > 0);
    for (ssize_t part; (part = read(terminal, shown + length, sizeof shown - 1 - length)) > 0;) {
        length += part;
        if (!has_pressed && strstr(shown, arguments[1]))
            has_pressed = write(terminal, "q", 1) == 1;
    }
    fputs(shown, stdout);
    REQUIRE(waitpid(child, &status, 0) == child && WIFEXITED(status));
    return WEXITSTATUS(status);
}
