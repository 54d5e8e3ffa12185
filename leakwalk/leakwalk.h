/* Client requests for leakwalk. Outside it each is a few instructions that do nothing and give 0,
 * and with NVALGRIND defined it is no code at all. For --native, compile with -fPIE or -fPIC. */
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
#define LEAKWALK_SNAPSHOT(file)                                                                    \
    LEAKWALK_EITHER(leakwalk_native_snapshot, LEAKWALK_REQUEST_SNAPSHOT, file)

/* Sets a mark for the growth command. NULL is the default name. Gives 1 if it was set. */
#define LEAKWALK_MARK(name) LEAKWALK_EITHER(leakwalk_native_mark, LEAKWALK_REQUEST_MARK, name)

#ifdef NVALGRIND
#define LEAKWALK_EITHER(function, request, text) LEAKWALK_REQUEST(request, text)
#else
#define LEAKWALK_EITHER(function, request, text)                                                   \
    __extension__({ (function) ? (function)(text) : LEAKWALK_REQUEST(request, text); })

#ifdef __cplusplus
extern "C" {
#endif
/* They are there only under --native. */
int leakwalk_native_snapshot(const char *file) __attribute__((weak, visibility("default")));
int leakwalk_native_mark(const char *name) __attribute__((weak, visibility("default")));
#ifdef __cplusplus
}
#endif
#endif

/* The statement expression lets a caller drop the result without a warning. */
#define LEAKWALK_REQUEST(request, text)                                                            \
    __extension__({                                                                                \
        const char *leakwalk_text = (text);                                                        \
        (void)leakwalk_text;                                                                       \
        (int)VALGRIND_DO_CLIENT_REQUEST_EXPR(0, request, leakwalk_text, 0, 0, 0, 0);               \
    })

#endif
