/* Client requests for leakwalk. Outside Valgrind each is a few instructions that do nothing and
 * give 0, and with NVALGRIND defined it is no code at all. */
#ifndef LEAKWALK_H
#define LEAKWALK_H

#include <valgrind/valgrind.h>

/* Programs are compiled with these numbers: add to the end, and never reorder. */
enum {
    LEAKWALK_REQUEST_SNAPSHOT = VG_USERREQ_TOOL_BASE('L', 'W'),
    LEAKWALK_REQUEST_MARK,
};

/* Writes a detailed snapshot to `file`, or with NULL the whole profile so far to the next numbered
 * file. Gives 1 if it was written. */
#define LEAKWALK_SNAPSHOT(file) LEAKWALK_REQUEST(LEAKWALK_REQUEST_SNAPSHOT, file)

/* Sets a mark for the growth command. NULL is the default name. Gives 1 if it was set. */
#define LEAKWALK_MARK(name) LEAKWALK_REQUEST(LEAKWALK_REQUEST_MARK, name)

/* The statement expression lets a caller drop the result without a warning. */
#define LEAKWALK_REQUEST(request, text)                                                            \
    __extension__({                                                                                \
        const char *leakwalk_text = (text);                                                        \
        (void)leakwalk_text;                                                                       \
        (int)VALGRIND_DO_CLIENT_REQUEST_EXPR(0, request, leakwalk_text, 0, 0, 0, 0);               \
    })

#endif
