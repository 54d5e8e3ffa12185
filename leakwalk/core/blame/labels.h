/* How frames are spelled. Each result is interned, and has no control characters. */
#pragma once

#include "core/blame/source_frame.h"

extern bool labels_shorten_templates;
extern bool
    labels_name_start_up; /* Or else what runs before main is "(below main)", and ends a stack. */

/* The object and the offset that addr2line takes. The object can be NULL. */
const char *label_address(const CodeObject *object, Addr address);

/* The function, or with no symbol its address. */
const char *label_function(SourceFrame *frame);

/* "function (file:line)", or "function (in object)". */
const char *label_frame(SourceFrame *frame);

/* The source file with its directory, or the object if there is none. */
const char *label_path(const SourceFrame *frame);

/* A C++ class, from its full name. */
const char *label_class(const char *name);

/* A variable, from its symbol and an offset into it. Not escaped. */
const char *label_global(const char *symbol, size_t offset);
