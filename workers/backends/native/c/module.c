/* The Python boundary. Every size and id is checked here, so that nothing below needs to. */
#define Py_LIMITED_API 0x030B0000
#include <Python.h>
#include <math.h>
#include <string.h>

#include "bert.h"

#define SHAPE_FORMAT "(iiiiif)"
#define SHAPE_FIELDS(s) &(s).width, &(s).inner, &(s).heads, &(s).layers, &(s).positions, &(s).epsilon

enum { MAX_KERNELS = 8 };
enum { PACKED, WORDS, IDS, LENGTHS, SCRATCH, PEAKS, SECOND_LENGTHS, BUFFERS };

/* Asked once, since asking the CPU is slow in a virtual machine. */
static const Kernel *available[MAX_KERNELS];

static PyObject *kernels(PyObject *module, PyObject *unused) {
    PyObject *names = PyList_New(0);
    for (int n = 0; names && available[n]; n++) {
        PyObject *name = PyUnicode_FromString(available[n]->name);
        if (!name || PyList_Append(names, name)) Py_CLEAR(names);
        Py_XDECREF(name);
    }
    return names;
}

static PyObject *sizes(PyObject *module, PyObject *arguments) {
    Shape shape;
    if (!PyArg_ParseTuple(arguments, SHAPE_FORMAT, SHAPE_FIELDS(shape))) return NULL;
    if (!is_supported(shape)) Py_RETURN_NONE;
    return Py_BuildValue("nn", (Py_ssize_t)packed_bytes(shape), (Py_ssize_t)scratch_bytes(shape));
}

static const char *objection(const Model *model, const Py_buffer *given) {
    Shape shape = model->shape;
    if (!is_supported(shape) || model->dimensions < 1 || model->dimensions > shape.width) return "unsupported shape";
    if (model->word_format < FLOAT16 || model->word_format > FLOAT32) return "the word table has no known format";
    int scores_pairs = model->pooling == PAIR_SCORE;
    if (scores_pairs && given[SECOND_LENGTHS].len != given[LENGTHS].len) return "second_lengths has the wrong size";
    for (int n = 0; n < BUFFERS; n++)
        if (n != WORDS && given[n].len && ((uintptr_t)given[n].buf % 4 || given[n].len % 4)) return "a buffer is misaligned";
    if ((size_t)given[PACKED].len != packed_bytes(shape) + (scores_pairs ? head_bytes(shape) : 0))
        return "the packed weights have the wrong size";
    if ((size_t)given[SCRATCH].len < scratch_bytes(shape)) return "the scratch memory is too small";
    if (given[PEAKS].len && given[PEAKS].len != 4 * shape.width * (2 * shape.layers + 1)) return "peaks has the wrong size";
    const int32_t *ids = given[IDS].buf, *lengths = given[LENGTHS].buf;
    Py_ssize_t tokens = 0, vocabulary = given[WORDS].len / (Py_ssize_t)word_bytes(model);
    for (Py_ssize_t n = 0; n < given[LENGTHS].len / 4; tokens += lengths[n++])
        if (lengths[n] < 1 || lengths[n] > shape.positions) return "a text has no tokens, or too many";
    if (tokens != given[IDS].len / 4) return "the lengths do not add up to the ids";
    for (Py_ssize_t n = 0; n < tokens; n++)
        if (ids[n] < 0 || ids[n] >= vocabulary) return "an id is outside the vocabulary";
    return NULL;
}

static PyObject *run(const char *name, Model *model, const Py_buffer *given) {
    const Kernel **kernel = available;
    while (*kernel && strcmp((*kernel)->name, name)) kernel++;
    const char *fault = *kernel ? objection(model, given) : "this CPU has no such kernel";
    if (fault) return PyErr_Format(PyExc_ValueError, "%s", fault);
    Py_ssize_t texts = given[LENGTHS].len / 4, count = texts * model->dimensions;
    float *vectors = PyMem_Calloc((size_t)count + 1, sizeof(float));
    if (!vectors) return PyErr_NoMemory();
    model->packed = given[PACKED].buf;
    model->words = given[WORDS].buf;
    encode(*kernel, model, given[IDS].buf, given[LENGTHS].buf, given[SECOND_LENGTHS].buf, (size_t)texts,
           given[SCRATCH].buf, vectors, given[PEAKS].len ? given[PEAKS].buf : NULL);
    int is_finite = 1;
    for (Py_ssize_t n = 0; n < count; n++) is_finite &= isfinite(vectors[n]) != 0;
    PyObject *result = is_finite ? PyBytes_FromStringAndSize((const char *)vectors, 4 * count)
                                 : PyErr_Format(PyExc_ValueError, "the model returned NaN");
    PyMem_Free(vectors);
    return result;
}

static PyObject *encode_texts(PyObject *module, PyObject *arguments) {
    const char *name;
    Model model;
    Py_buffer given[BUFFERS] = {{0}};
    if (!PyArg_ParseTuple(arguments, "s" SHAPE_FORMAT "y*y*iiiy*y*w*w*|y*", &name, SHAPE_FIELDS(model.shape), &given[PACKED],
                          &given[WORDS], &model.word_format, &model.pooling, &model.dimensions, &given[IDS],
                          &given[LENGTHS], &given[SCRATCH], &given[PEAKS], &given[SECOND_LENGTHS]))
        return NULL;
    PyObject *result = run(name, &model, given);
    for (int n = 0; n < BUFFERS; n++) PyBuffer_Release(&given[n]);
    return result;
}

static PyMethodDef methods[] = {
    {"kernels", kernels, METH_NOARGS, "The names of the kernels that this CPU runs, fastest first."},
    {"sizes", sizes, METH_VARARGS, "The bytes of packed weights and of scratch memory, or None for such a shape."},
    {"encode", encode_texts, METH_VARARGS, "float32 unit vectors, end to end."},
    {NULL, NULL, 0, NULL},
};

static struct PyModuleDef definition = {PyModuleDef_HEAD_INIT, "_bert", "BERT in int8.", 0, methods, NULL, NULL, NULL, NULL};

PyMODINIT_FUNC PyInit__bert(void) {
    for (int n = 0; n < MAX_KERNELS - 1 && (available[n] = kernel_at(n)); n++) continue;
    PyObject *module = PyModule_Create(&definition);
    if (!module) return NULL;
    if (PyModule_AddIntMacro(module, FLOAT32) || PyModule_AddIntMacro(module, FLOAT16) ||
        PyModule_AddIntMacro(module, BFLOAT16) || PyModule_AddIntMacro(module, MEAN) ||
        PyModule_AddIntMacro(module, FIRST_TOKEN) || PyModule_AddIntMacro(module, PAIR_SCORE))
        Py_CLEAR(module);
    return module;
}
