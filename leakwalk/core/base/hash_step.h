/* A 64-bit hash of a sequence, such as a stack, that is trusted in place of the sequence itself. */
#pragma once

#include "core/base/types.h"

/* Each step is one to one in the hash so far, so sequences that differ in one word never meet. */
static inline ULong hash_step(ULong hash, ULong word)
{
    return (hash ^ hash >> 32) * 0xd6e8feb86659fd93ULL + word;
}

/* Its place in a table of 2^bits entries. */
static inline unsigned hash_place(ULong hash, unsigned bits)
{
    return (unsigned)(hash * 0x9e3779b97f4a7c15ULL >> (64 - bits));
}
