/* Serves pretend requests until it is killed. `./server 2` has two workers do that. */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

struct session {
    struct session *next;
    char data[2000];
};

static struct session *sessions;

static void log_in(void)
{
    struct session *session = calloc(1, sizeof *session);

    session->next = sessions;
    sessions = session;
}

static void serve(void)
{
    for (;;) {
        char *reply = malloc(300);

        log_in();
        usleep(10000);
        free(reply);
    }
}

int main(int count, char **arguments)
{
    for (long workers = count > 1 ? strtol(arguments[1], NULL, 10) : 0; workers > 0; workers--) {
        if (fork() == 0)
            serve();
    }
    fputs("ready\n", stderr);
    if (count > 1)
        pause();
    else
        serve();
}
