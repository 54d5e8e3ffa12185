/* Reads requests into a buffer for each connection. One request in five is bad. */
#include <stdio.h>
#include <stdlib.h>

struct connection {
    char *buffer;
};

static struct connection connections[8];

static void receive(struct connection *from, int number)
{
    from->buffer = malloc(1000);
    snprintf(from->buffer, 1000, "%s /%d", number % 5 ? "GET" : "BAD", number);
}

static void parse(struct connection *from)
{
    if (from->buffer[0] != 'G')
        from->buffer = NULL;
}

static void finish(struct connection *from)
{
    free(from->buffer);
    from->buffer = NULL;
}

int main(void)
{
    for (int number = 0; number < 1000; number++) {
        receive(&connections[number % 8], number);
        parse(&connections[number % 8]);
        finish(&connections[number % 8]);
    }
}
