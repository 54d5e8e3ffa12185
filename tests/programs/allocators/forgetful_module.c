/* A Python module whose one function keeps a reference for each odd number. */
#include <Python.h>

static PyObject *width(PyObject *module, PyObject *number)
{
    PyObject *digits = PyUnicode_FromFormat("number %S", number); /* @lost */
    PyObject *length = PyLong_FromSsize_t(PyUnicode_GetLength(digits));

    (void)module;
    if (PyLong_AsLong(number) % 2 == 0)
        Py_DECREF(digits);
    return length;
}

PyMODINIT_FUNC PyInit_forgetful(void)
{
    static PyMethodDef functions[] = {{"width", width, METH_O, NULL}, {0}};
    static PyModuleDef module = {PyModuleDef_HEAD_INIT, .m_name = "forgetful",
                                 .m_methods = functions};

    return PyModule_Create(&module);
}
