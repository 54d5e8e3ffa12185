/* A library's client: PROGRAM KIND EVERY serves requests of one kind, and one in EVERY leaks. With
 * 0, none does. The lines that a finding may name are tagged with the kind. */
#pragma once

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const char *name;
    void (*serve)(int number, bool leaks);
    int requests;
} Kind;

/* `kinds` ends with a zeroed one. */
static inline int serve_all(const Kind *kinds, char **arguments)
{
    long every = strtol(arguments[2], NULL, 10);

    while (kinds->name && strcmp(kinds->name, arguments[1]) != 0)
        kinds++;
    for (int number = 1; number <= kinds->requests; number++)
        kinds->serve(number, every && number % every == 0);
    return !kinds->name;
}
