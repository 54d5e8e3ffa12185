/* The objects whose code is in some stack, numbered from 1. Each is described in the journal as it
 * is met, since the process may be gone before the observer looks. The caller holds the recorder's
 * lock. */
#pragma once

#include "native/library/unwind/loaded_objects.h"

/* 0 for generated code. O(objects). */
unsigned object_number_at(Addr address);

/* Hears of each object once it has a number. It can be NULL. */
extern void (*objects_on_new)(const LoadedObject *object);

const char *objects_path_of(const LoadedObject *object);

/* True of 0 too. */
bool object_is_loaded(unsigned number);

/* After dlclose. */
void objects_find_unloaded(void);

/* How often that has found any. */
extern unsigned objects_unloadings;

/* For a new session's journal. */
void objects_describe_all(void);

/* The linker puts our own library's code between these. */
extern const char own_code_start[] __asm__("__ehdr_start") __attribute__((visibility("hidden")));
extern const char own_code_end[] __asm__("_DYNAMIC") __attribute__((visibility("hidden")));

static inline bool is_own_code(Addr address)
{
    return address - (Addr)own_code_start < (Addr)own_code_end - (Addr)own_code_start;
}
