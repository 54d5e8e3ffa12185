#include "testing.h"

void *plugins_block;

__attribute__((constructor)) static void start_plugin(void)
{
    plugins_block = malloc(5000); /* @plugin */
}
