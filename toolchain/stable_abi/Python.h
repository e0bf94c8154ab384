/* The part of CPython's stable ABI that the kernel's module uses.
 *
 * Linux distributions ship Python's headers in a package of their own, which a computer without a compiler seldom has.
 * setup.py uses this file only there. CPython promises that these layouts and names hold from 3.11 on. */
#ifndef STABLE_ABI_H
#define STABLE_ABI_H

#include <limits.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

typedef ptrdiff_t Py_ssize_t;

typedef struct {
    Py_ssize_t references;
    void *type;
} PyObject;

typedef struct {
    void *buf;
    PyObject *obj;
    Py_ssize_t len;
    Py_ssize_t itemsize;
    int readonly;
    int ndim;
    char *format;
    Py_ssize_t *shape;
    Py_ssize_t *strides;
    Py_ssize_t *suboffsets;
    void *internal;
} Py_buffer;

typedef struct {
    const char *ml_name;
    PyObject *(*ml_meth)(PyObject *, PyObject *);
    int ml_flags;
    const char *ml_doc;
} PyMethodDef;

typedef struct PyModuleDef {
    struct {
        PyObject object;
        void *init;
        Py_ssize_t index;
        PyObject *copy;
    } m_base;
    const char *m_name;
    const char *m_doc;
    Py_ssize_t m_size;
    PyMethodDef *m_methods;
    void *m_slots;
    void *m_traverse;
    void *m_clear;
    void *m_free;
} PyModuleDef;

extern PyObject *PyExc_ValueError;

int PyArg_ParseTuple(PyObject *arguments, const char *format, ...);
void PyBuffer_Release(Py_buffer *buffer);
PyObject *PyBytes_FromStringAndSize(const char *bytes, Py_ssize_t size);
PyObject *PyErr_Format(PyObject *kind, const char *format, ...);
PyObject *PyErr_NoMemory(void);
void PyErr_SetString(PyObject *kind, const char *message);
int PyList_Append(PyObject *list, PyObject *element);
PyObject *PyList_New(Py_ssize_t size);
int PyList_SetItem(PyObject *list, Py_ssize_t index, PyObject *element);
void *PyMem_Calloc(size_t count, size_t size);
void PyMem_Free(void *memory);
int PyModule_AddIntConstant(PyObject *module, const char *name, long value);
PyObject *PyModule_Create2(PyModuleDef *definition, int abi_version);
PyObject *PyUnicode_FromString(const char *text);
PyObject *Py_BuildValue(const char *format, ...);
void Py_DecRef(PyObject *object);

#define METH_VARARGS 1
#define METH_NOARGS 4
#define PyMODINIT_FUNC __attribute__((visibility("default"))) PyObject *
#define PyModuleDef_HEAD_INIT {{1, NULL}, NULL, 0, NULL}
#define PyModule_AddIntMacro(module, name) PyModule_AddIntConstant(module, #name, name)
#define PyModule_Create(definition) PyModule_Create2(definition, 3)
#define Py_CLEAR(object) (Py_DecRef(object), (object) = NULL)
#define Py_DECREF(object) Py_DecRef(object)
#define Py_RETURN_NONE return Py_BuildValue("")
#define Py_XDECREF(object) Py_DecRef(object)

#endif
