/* Where one interpreter keeps what a stack needs: its threads' frames, its code objects, and the
 * strings that name those. */
#pragma once

#include "record/python/versions.h"

typedef enum {
    RUNTIME_FINALIZING,
    RUNTIME_INTERPRETERS, /* These four are known from 3.13 on. */
    INTERPRETER_NEXT,
    INTERPRETER_THREADS,
    THREAD_ID,     /* The kernel's. */
    THREAD_FRAME,  /* The innermost, except in 3.11 and 3.12. */
    THREAD_CFRAME, /* From 3.10 to 3.12, each call of the evaluator has one on the C stack. */
    CFRAME_FRAME,
    CFRAME_PREVIOUS,
    FRAME_PREVIOUS,
    FRAME_CODE,
    FRAME_INSTRUCTION, /* An int before 3.11, and a pointer from then on. */
    FRAME_OWNER,
    FRAME_IS_ENTRY,
    FRAME_COPY_INDEX, /* Without the GIL, from 3.14, each thread runs its own copy of the code. */
    CODE_COPIES,
    CODE_PATH,
    CODE_NAME,
    CODE_FIRST_LINE,
    CODE_LINE_TABLE,
    CODE_FIRST_TRACEABLE,
    CODE_INSTRUCTIONS,
    OBJECT_OWN_COUNT, /* The first thread's references, where there is no GIL. */
    OBJECT_TYPE,
    TYPE_DEALLOC,
    TYPE_FREE,
    BYTES_SIZE,
    BYTES_DATA,
    TEXT_LENGTH,
    TEXT_STATE,
    TEXT_ASCII_DATA,
    TEXT_OTHER_DATA,
    LAYOUT_FIELDS,
} LayoutField;

/* A PyThreadState starts with these words. */
enum { THREAD_BEFORE, THREAD_NEXT, THREAD_INTERPRETER };

typedef struct {
    PythonImage image;
    PythonVersion version;
    unsigned at[LAYOUT_FIELDS];
    bool is_here; /* In our own process, whose pointers are trusted and so read with no call. */
} PythonLayout;

/* False if the image is no CPython 3. The offsets are set only if the version is known. */
bool python_layout_find(PythonLayout *layout, const PythonImage *image);

/* An unsigned number of `bytes` bytes, or 0 if it cannot be read. */
static inline Addr python_number_at(const PythonLayout *layout, Addr address, size_t bytes)
{
    Addr value = 0;

    if (layout->is_here)
        __builtin_memcpy(&value, (const void *)address, bytes);
    else if (!layout->image.read(&layout->image, address, &value, bytes))
        return 0;
    return value;
}

static inline Addr python_number(const PythonLayout *layout, Addr object, LayoutField field,
                                 size_t bytes)
{
    return python_number_at(layout, object + layout->at[field], bytes);
}

static inline Addr python_word(const PythonLayout *layout, Addr object, LayoutField field)
{
    return layout->is_here ? python_number(layout, object, field, sizeof(Addr))
                           : python_number(layout, object, field, layout->image.word_bytes);
}
