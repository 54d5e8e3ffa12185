/* Which loaded object an address is in, without the loader's lock.
 *
 * dl_iterate_phdr and dladdr take one, which a fork can leave held in the child. This never waits,
 * calls malloc or changes errno, and needs nothing set up, so it may be called from anywhere. */
#pragma once

#include <link.h>

#include "core/base/types.h"

/* The pointers are the loader's, and are good until the object is unloaded. */
typedef struct {
    Addr bias; /* What is added to the addresses in its file. */
    const ElfW(Phdr) * segments;
    unsigned segment_count;
    const char *name; /* As the loader has it: "" for the program. */
} LoadedObject;

/* False if no object has a segment there or, before glibc 2.35, if dlmopen loaded it. Other objects
 * may come and go meanwhile, but not this one. It costs a few system calls, and before glibc 2.35
 * one more for each object that was loaded earlier. */
bool loaded_object_at(Addr address, LoadedObject *object);

/* Where the program starts to run, or 0. */
Addr loaded_program_entry(void);

/* The PT_LOAD segment that the address is in, or NULL. */
const ElfW(Phdr) * loaded_segment_at(const LoadedObject *object, Addr address);

/* The first of that type, or NULL. */
const ElfW(Phdr) * loaded_segment_of_type(const LoadedObject *object, unsigned type);
