/* Runs each argument as a script, in a new interpreter. With LOADED, that comes from dlopen. */
#include <Python.h>
#include <dlfcn.h>

#include "testing.h"

#ifdef LOADED
#define CALL(name) ((typeof(name) *)dlsym(dlopen(LOADED, RTLD_NOW | RTLD_GLOBAL), #name))
#else
#define CALL(name) name
/* So that the program has its own copies of these. */
#define USES_TYPES(object) (PyCode_Check(object) || PyTuple_CheckExact(object))
#endif

OPAQUE static int run_script(const char *text)
{
    CALL(Py_Initialize)();

    int failed = CALL(PyRun_SimpleStringFlags)(text, NULL);

#ifndef LOADED
    failed |= USES_TYPES(PyImport_AddModule("__main__"));
#endif
    return failed | CALL(Py_FinalizeEx)();
}

int main(int count, char **arguments)
{
    int failed = 0;

    for (int i = 1; i < count; i++)
        failed |= run_script(arguments[i]);
    return failed;
}
