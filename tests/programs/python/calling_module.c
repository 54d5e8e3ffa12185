/* A Python module that calls back, allocates without the GIL, and forgets a reference. */
#include <Python.h>
#include <pthread.h>

#include "testing.h"

static void *volatile kept[3];

static PyObject *call(PyObject *module, PyObject *function)
{
    PyObject *result = PyObject_CallObject(function, NULL);

    (void)module;
    AFTERWARDS();
    return result;
}

OPAQUE static void *take(size_t size)
{
    void *block = calloc(1, size);

    if (!block)
        abort();
    return block;
}

static PyObject *use_wrapper(PyObject *module, PyObject *size)
{
    (void)module;
    kept[2] = take(PyLong_AsSize_t(size));
    free(kept[2]);
    kept[2] = take(PyLong_AsSize_t(size) + 1); /* @wrapped */
    free(kept[2]);
    Py_RETURN_NONE;
}

static void *keep_in_thread(void *unused)
{
    kept[0] = calloc(1, 30001);
    return unused;
}

static PyObject *keep_unlocked(PyObject *module, PyObject *unused)
{
    PyThreadState *state = PyEval_SaveThread();
    pthread_t thread;

    (void)module, (void)unused;
    kept[1] = calloc(1, 30002);
    pthread_create(&thread, NULL, keep_in_thread, NULL);
    pthread_join(thread, NULL);
    PyEval_RestoreThread(state);
    Py_RETURN_NONE;
}

/* It never takes the GIL again, so its thread outlasts the interpreter. */
static PyObject *churn(PyObject *module, PyObject *descriptor)
{
    int started = (int)PyLong_AsLong(descriptor);

    (void)module;
    PyEval_SaveThread();
    if (write(started, "", 1) != 1)
        abort();
    for (;; usleep(20)) {
        kept[1] = malloc(100);
        free(kept[1]);
    }
}

static PyObject *forget(PyObject *module, PyObject *unused)
{
    PyObject *list = PyList_New(0); /* @forgotten */

    (void)module, (void)unused;
    return PyBool_FromLong(list != NULL);
}

PyMODINIT_FUNC PyInit_calling(void)
{
    static PyMethodDef functions[] = {{"call", call, METH_O, NULL},
                                      {"keep_unlocked", keep_unlocked, METH_NOARGS, NULL},
                                      {"use_wrapper", use_wrapper, METH_O, NULL},
                                      {"churn", churn, METH_O, NULL},
                                      {"forget", forget, METH_NOARGS, NULL},
                                      {0}};
    static PyModuleDef module = {PyModuleDef_HEAD_INIT, .m_name = "calling",
                                 .m_methods = functions};

    return PyModule_Create(&module);
}
