/* One line of a stack, as a user thinks of it. */
#pragma once

#include "core/model/objects.h"

typedef enum {
    SOURCE_CALLER,
    SOURCE_INLINED, /* Into the next frame, with which it shares an address. */
    SOURCE_NOTE,    /* No code, but a remark about the stack. `function` is its text. */
} SourceKind;

/* Made once and kept, so that frames can be compared by address. All the strings are interned. */
typedef struct {
    SourceKind kind;
    bool left_by_tail_call;
    Addr address;
    const CodeObject *object;     /* NULL for generated code and scripts. */
    const char *language;         /* If a runtime has named it: see named_code.h. Or NULL. */
    const char *function;         /* NULL with no symbol. */
    const char *directory, *file; /* NULL if not known. */
    const char *shown_file;       /* As --fullpath-after would have it. */
    unsigned line;

    unsigned roles;                     /* The rules' verdict, once they have given it. */
    const char *label, *function_label; /* Kept by label_frame and label_function. */
    long scratch;                       /* For whoever is grouping frames. 0 otherwise. */
} SourceFrame;

#define NOTE_FRAME(text)                                                                           \
    {                                                                                              \
        .kind = SOURCE_NOTE, .function = (text)                                                    \
    }

/* False for a note, and for generated code that nothing has named. */
static inline bool frame_has_origin(const SourceFrame *frame)
{
    return frame->object || frame->language;
}

/* The rules have given a frame its roles. */
void frame_note_judged(SourceFrame *frame);

/* Has each frame judged again when it is next asked about. O(frames judged since last time). */
void frames_forget_roles(void);
