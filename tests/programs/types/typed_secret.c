/* A type that its users see only declared. */
#include <stdlib.h>

struct secret {
    long length;
    double *key;
};

struct secret *secret_new(void)
{
    struct secret *secret = calloc(1, sizeof *secret);

    secret->key = calloc(33, sizeof *secret->key);
    return secret;
}
