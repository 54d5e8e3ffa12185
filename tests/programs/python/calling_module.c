/* A Python module that calls back, allocates without the GIL, and forgets a reference. */
#include <Python.h>
#include <pthread.h>

#include "testing.h"

static void *volatile kept[2];

static PyObject *call(PyObject *module, PyObject *function)
{
    PyObject *result = PyObject_CallObject(function, NULL);

    (void)module;
    AFTERWARDS();
    return result;
}

static void *keep_in_thread(void *unused)
{
    kept[0] = malloc(30001);
    return unused;
}

static PyObject *keep_unlocked(PyObject *module, PyObject *unused)
{
    PyThreadState *state = PyEval_SaveThread();
    pthread_t thread;

    (void)module, (void)unused;
    kept[1] = malloc(30002);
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
    for (ssize_t written = write(started, "", 1); written == 1; usleep(20)) {
        kept[1] = malloc(100);
        free(kept[1]);
    }
    abort();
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
                                      {"churn", churn, METH_O, NULL},
                                      {"forget", forget, METH_NOARGS, NULL},
                                      {0}};
    static PyModuleDef module = {PyModuleDef_HEAD_INIT, .m_name = "calling",
                                 .m_methods = functions};

    return PyModule_Create(&module);
}
