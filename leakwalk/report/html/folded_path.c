#include "report/html/folded_path.h"

#include "report/html/frame_table.h"

enum { STANDARD = ROLE_LIBRARY | ROLE_BELOW_MAIN };

/* What is a library depends on what else the stack has: an installed program is its own code until
 * it runs a script. 0 if all its frames are the standard library's. */
static unsigned library_roles(const GPtrArray *frames)
{
    static const unsigned widest_first[] = {STANDARD | ROLE_OTHERS | ROLE_INSTALLED,
                                            STANDARD | ROLE_OTHERS, STANDARD};

    for (unsigned choice = 0; choice < COUNT_OF(widest_first); choice++) {
        for (unsigned i = 0; i < frames->len; i++) {
            SourceFrame *frame = frames->pdata[i];

            if (frame->kind != SOURCE_NOTE && !frame_has_role(frame, widest_first[choice]))
                return widest_first[choice];
        }
    }
    return 0;
}

/* It is called after the function by which the library is entered. */
static SourceFrame *frame_for_run(SourceFrame *outermost)
{
    typedef struct {
        HashNode node; /* Keyed by that function's frame. */
        SourceFrame frame;
    } Fold;
    static HashTable folds;
    SourceFrame *frame = &HASH_NODE(Fold, folds, (uintptr_t)outermost)->frame;

    if (!frame->function) {
        const char *name = outermost->function || !outermost->object
                               ? frame_short_function(outermost)
                               : text_file_name(outermost->object->path);

        *frame = (SourceFrame)NOTE_FRAME(text_format("%s ...", name));
        frame->roles = ROLE_KNOWN | ROLE_LIBRARY;
    }
    return frame;
}

bool path_fold_libraries(GPtrArray *frames)
{
    unsigned roles = library_roles(frames);
    unsigned length = frames->len;
    unsigned kept = 1;

    for (unsigned first = 1, end; first < length; first = MAX(end, first + 1)) {
        for (end = first; end < length && frame_has_role(frames->pdata[end], roles ?: STANDARD);)
            end++;
        if (end < length || !roles)
            frames->pdata[kept++] =
                end - first > 1 ? frame_for_run(frames->pdata[end - 1]) : frames->pdata[first];
    }
    g_ptr_array_set_size(frames, (int)kept);
    return kept < length;
}
