/* Has a little of all that a walk deals with. `many_walks N COMMAND` gives a monitor command N
 * times, and with a third argument has a child end before each. Every process ends with 7.
 *
 * --debug-fail-allocation fails a later allocation in each walk, and so another in each pass. */
#include "testing.h"

#include <leakwalk.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>
#include <valgrind/valgrind.h>

typedef struct Node {
    struct Node *next;
    char *text;
} Node;

Node *list;
char *inside;

OPAQUE static Node *new_node(Node *next)
{
    Node *node = malloc(sizeof *node);

    *node = (Node){next, strdup("text")};
    return node;
}

OPAQUE static void build(void)
{
    Node *cycle = new_node(NULL);

    cycle->next = new_node(cycle);
    inside = &((char *)malloc(100))[40];
    for (int i = 0; i < 50; i++)
        list = new_node(list);
}

static int intact_nodes(void)
{
    int count = 0;

    for (const Node *node = list; node; node = node->next)
        count += strcmp(node->text, "text") == 0;
    return count;
}

int main(int count, char **arguments)
{
    LEAKWALK_MARK("start");
    build();
    wipe_stack();
    for (long pass = strtol(arguments[1], NULL, 10); pass > 0; pass--) {
        int status = 7 << 8;

        if (count > 3 && fork() == 0)
            exit(intact_nodes() == 50 ? 7 : 8);
        if (count > 3)
            wait(&status);
        REQUIRE(WIFEXITED(status) && WEXITSTATUS(status) == 7);
        VALGRIND_MONITOR_COMMAND(arguments[2]);
    }
    printf("%d nodes\n", intact_nodes());
    return 7;
}
