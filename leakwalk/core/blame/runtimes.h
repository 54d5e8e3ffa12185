/* The runtimes that generate code, and can name it in a perf map: node, the JVM and .NET. */
#pragma once

#include "core/blame/source_frame.h"
#include "core/model/profile.h"

/* Whether a frame that has a language is in the library that comes with its runtime. */
bool runtime_has_frame(const SourceFrame *frame);

/* Whether an object is a runtime's own. */
bool runtime_has_object(const CodeObject *object);

/* Whether a frame is in the compiled code by which a runtime goes from one language to the other.
 */
bool runtime_is_passing_on(const SourceFrame *frame);

/* A sentence with the options that make a map, if the program has a runtime and no call has a name
 * in its language. Otherwise NULL. O(objects + calls). */
const char *runtime_missing_names(const Profile *profile);
