/* Which CPython a file or a process has, and where the fields of its structures are.
 *
 * It goes by exported symbols, which a stripped build has too. Nothing here allocates or uses
 * core/, so the native library can link it. */
#pragma once

#include "core/base/types.h"

enum { PYTHON_OLDEST = 9, PYTHON_NEWEST = 14 }; /* After the "3.". */

/* A loaded object that may be an interpreter, in this process or another. */
typedef struct PythonImage {
    Addr (*find)(const struct PythonImage *image, const char *symbol); /* 0 if it has none. */
    bool (*read)(const struct PythonImage *image, Addr start, void *copy, size_t count);
    const void *data;
    unsigned word_bytes;
} PythonImage;

typedef struct {
    unsigned minor; /* 0 if it is older than PYTHON_OLDEST. */
    bool is_known;  /* The tables hold for it. */
    bool is_free_threaded;
    Addr published; /* From 3.13, where its own table of offsets is. */
} PythonVersion;

/* False if the object is no CPython 3. */
bool python_recognise(const PythonImage *image, PythonVersion *version);

typedef enum { PYTHON_ANY_BUILD, PYTHON_WITH_GIL, PYTHON_FREE_THREADED } PythonBuild;

/* Where one field is, in the versions from `first` to `last`. */
typedef struct {
    uint8_t field, first, last, build;
    uint16_t narrow, wide; /* In bytes, with words of 4 and of 8. */
    uint16_t published;    /* Or else the place of that in _Py_DebugOffsets, in bytes. */
} PythonOffset;

/* The last arguments name the field as CPython's headers do. tests/python/test_python_offsets.py
 * holds every row in this folder to those headers. */
#define PYTHON_OFFSET(field, first, last, build, narrow, wide, type, member)                       \
    {                                                                                              \
        field, first, last, PYTHON_##build, narrow, wide, 0                                        \
    }
#define PYTHON_PUBLISHED(field, first, last, place, member)                                        \
    {                                                                                              \
        field, first, last, PYTHON_ANY_BUILD, 0, 0, place                                          \
    }

/* Sets offsets[field] for each row that holds for a known version, and leaves the others.
 * False if what the interpreter publishes cannot be read, or is no offset. */
bool python_offsets(const PythonImage *image, const PythonVersion *version,
                    const PythonOffset *rows, size_t count, unsigned *offsets);
