/* The verdict's sentences. They are not interned, since a script can ask for them without end. */
#pragma once

#include "core/base/text.h"

/* Adds one to an Array of char *. */
#define SAY(sentences, ...) array_add(sentences, &(char *){text_new(__VA_ARGS__)})
