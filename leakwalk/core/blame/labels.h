/* How frames are spelled. Each result is interned, and has no control characters. */
#pragma once

#include "blame/source_frame.h"

extern Bool labels_shorten_templates;

/* The object and the offset that addr2line takes. The object can be NULL. */
const HChar *label_address(const CodeObject *object, Addr address);

/* The function, or with no symbol its address. */
const HChar *label_function(SourceFrame *frame);

/* "function (file:line)", or "function (in object)". */
const HChar *label_frame(SourceFrame *frame);

/* The source file with its directory, or the object if there is none. */
const HChar *label_path(const SourceFrame *frame);
