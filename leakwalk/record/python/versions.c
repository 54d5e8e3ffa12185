#include "record/python/versions.h"

#include <string.h>

/* The start of _Py_DebugOffsets, which is the start of _PyRuntime. */
typedef struct {
    char cookie[8];
    uint64_t version, is_free_threaded;
} Published;

/* Before 3.11 the number is not exported, so a function that came with each version tells. */
static unsigned minor_of(const PythonImage *image, bool *is_settled)
{
    enum { CANDIDATE = 0xc }; /* Structures can change until the first release candidate. */
    Addr exported = image->find(image, "Py_Version");
    uint32_t number = 0;

    *is_settled = true;
    if (!exported)
        return image->find(image, "PyIter_Send") ? 10 : image->find(image, "PyCMethod_New") ? 9 : 0;
    *is_settled = image->read(image, exported, &number, sizeof number) && number >> 24 == 3 &&
                  (number >> 4 & 0xf) >= CANDIDATE;
    return number >> 16 & 0xff;
}

bool python_recognise(const PythonImage *image, PythonVersion *version)
{
    enum { FIRST_TO_PUBLISH = 13 };
    Published published;
    bool is_settled;

    if (!image->find(image, "PyMem_GetAllocator") || !image->find(image, "PyEval_EvalCode"))
        return false;
    *version = (PythonVersion){.minor = minor_of(image, &is_settled)};
    /* Until 3.13, a build --with-trace-refs has a longer header on every object. */
    version->is_known = is_settled && version->minor >= PYTHON_OLDEST &&
                        version->minor <= PYTHON_NEWEST &&
                        !image->find(image, "PyModule_Create2TraceRefs");
    if (version->minor < FIRST_TO_PUBLISH)
        return true;

    Addr runtime = image->find(image, "_PyRuntime");

    if (runtime && image->read(image, runtime, &published, sizeof published) &&
        memcmp(published.cookie, "xdebugpy", sizeof published.cookie) == 0) {
        version->published = runtime;
        version->is_free_threaded = published.is_free_threaded != 0;
    } else {
        version->is_known = false;
    }
    return true;
}

bool python_offsets(const PythonImage *image, const PythonVersion *version,
                    const PythonOffset *rows, size_t count, unsigned *offsets)
{
    enum { LARGEST_STRUCTURE = 1 << 20 };
    PythonBuild other = version->is_free_threaded ? PYTHON_WITH_GIL : PYTHON_FREE_THREADED;

    for (const PythonOffset *row = rows; row < rows + count; row++) {
        uint64_t offset = image->word_bytes == 4 ? row->narrow : row->wide;

        if (version->minor < row->first || version->minor > row->last || row->build == other)
            continue;
        if (row->published &&
            (!image->read(image, version->published + row->published, &offset, sizeof offset) ||
             offset >= LARGEST_STRUCTURE))
            return false;
        offsets[row->field] = (unsigned)offset;
    }
    return true;
}
