/* A module for CPython, whose functions keep a reference to their first argument if the second is
 * true. */
#include <Python.h>

static PyObject *measure(PyObject *module, PyObject *arguments)
{
    PyObject *text = PyTuple_GET_ITEM(arguments, 0);

    (void)module;
    Py_INCREF(text); /* @measure */
    if (!PyObject_IsTrue(PyTuple_GET_ITEM(arguments, 1)))
        Py_DECREF(text);
    return PyLong_FromSsize_t(PyObject_Length(text));
}

static PyObject *hash(PyObject *module, PyObject *arguments)
{
    PyObject *text = PyTuple_GET_ITEM(arguments, 0);

    (void)module;
    Py_IncRef(text); /* @hash */
    if (!PyObject_IsTrue(PyTuple_GET_ITEM(arguments, 1)))
        Py_DecRef(text);
    return PyLong_FromSsize_t(PyObject_Hash(text));
}

/* This one keeps a text that it has made of the first. */
static PyObject *width(PyObject *module, PyObject *arguments)
{
    PyObject *text = PyUnicode_FromFormat("%S is the number", PyTuple_GET_ITEM(arguments, 0));
    Py_ssize_t size = PyUnicode_GetLength(text);

    (void)module;
    if (PyObject_IsTrue(PyTuple_GET_ITEM(arguments, 1))) /* @width_if */
        return PyLong_FromSsize_t(-size);                /* @width */
    Py_DECREF(text);
    return PyLong_FromSsize_t(size);
}

PyMODINIT_FUNC PyInit_counted_module(void)
{
    static PyMethodDef methods[] = {{"measure", measure, METH_VARARGS, NULL},
                                    {"hash", hash, METH_VARARGS, NULL},
                                    {"width", width, METH_VARARGS, NULL},
                                    {0}};
    static PyModuleDef module = {PyModuleDef_HEAD_INIT, .m_name = "counted_module",
                                 .m_methods = methods};

    return PyModule_Create(&module);
}
