#include "record/python/births.h"

PythonBirths python_births_of(const PythonLayout *layout)
{
    static const char *const names[PYTHON_REUSED_TYPES] = {
        "PyTuple_Type", "PyList_Type",  "PyDict_Type",   "PyFloat_Type",
        "PyLong_Type",  "PySlice_Type", "PyMethod_Type", "PyContext_Type"};
    PythonBirths births = {layout, {0}};

    for (unsigned i = 0; i < PYTHON_REUSED_TYPES; i++)
        births.types[i] = layout->image.find(&layout->image, names[i]);
    return births;
}

/* With no GIL the count has 32 bits, and the flags before it may be cleared by the same store. */
int python_birth_offset(const PythonBirths *births, ULong value, size_t bytes)
{
    int count_at = (int)births->layout->at[OBJECT_OWN_COUNT];

    if (count_at && bytes == 8)
        return value == 1ULL << 32 ? count_at - 4 : -1;
    return value == 1 && bytes >= 4 ? count_at : -1;
}

bool python_may_be_reused(const PythonBirths *births, Addr object)
{
    Addr type = python_word(births->layout, object, OBJECT_TYPE);

    for (unsigned i = 0; type && i < PYTHON_REUSED_TYPES; i++) {
        if (type == births->types[i])
            return true;
    }
    return false;
}
