/* The Python boundary. Every size and id is checked here, so that nothing below needs to. */
#define Py_LIMITED_API 0x030B0000
#include <Python.h>
#include <math.h>
#include <string.h>

#include "weights.h"

#define SHAPE_FORMAT "(iiiiif)"
#define SHAPE_FIELDS(s) &(s).width, &(s).inner, &(s).heads, &(s).layers, &(s).positions, &(s).epsilon

enum { PACKED, WORDS, IDS, LENGTHS, SCRATCH, PEAKS, SECOND_LENGTHS, BUFFERS };

/* Found once, since asking the CPU is slow in a virtual machine. */
static const Kernel *available[MAX_KERNELS];
static int available_count;

static const Kernel *kernel_named(const char *name) {
    for (int n = 0; n < available_count; n++)
        if (strcmp(available[n]->name, name) == 0) return available[n];
    return NULL;
}

static const char *fault_in_model(const Model *model) {
    if (!is_supported(model->shape)) return "unsupported shape";
    if (model->dimensions < 1 || model->dimensions > model->shape.width) return "unsupported shape";
    if (model->word_format < FLOAT16 || model->word_format > FLOAT32) return "the word table has no known format";
    if (model->pooling < MEAN || model->pooling > PAIR_SCORE) return "there is no such pooling";
    return NULL;
}

static int is_aligned(Py_buffer buffer) {
    if (buffer.len == 0) return 1;
    return (uintptr_t)buffer.buf % 4 == 0 && buffer.len % 4 == 0;
}

static const char *fault_in_buffers(const Model *model, const Py_buffer *buffers) {
    Shape shape = model->shape;
    for (int n = 0; n < BUFFERS; n++)
        if (n != WORDS && !is_aligned(buffers[n])) return "a buffer is misaligned";
    if ((size_t)buffers[PACKED].len != packed_bytes(shape, model->pooling))
        return "the packed weights have the wrong size";
    if ((size_t)buffers[SCRATCH].len < scratch_bytes(shape)) return "the scratch memory is too small";
    Py_ssize_t peaks_bytes = 4 * shape.width * (2 * shape.layers + 1);
    if (buffers[PEAKS].len && buffers[PEAKS].len != peaks_bytes) return "peaks has the wrong size";
    if (model->pooling == PAIR_SCORE && buffers[SECOND_LENGTHS].len != buffers[LENGTHS].len)
        return "second_lengths has the wrong size";
    return NULL;
}

static const char *fault_in_batch(const Model *model, Batch batch, const Py_buffer *buffers) {
    Py_ssize_t tokens = 0;
    for (size_t text = 0; text < batch.texts; text++) {
        int32_t length = batch.lengths[text];
        if (length < 1 || length > model->shape.positions) return "a text has no tokens, or too many";
        tokens += length;
    }
    if (tokens != buffers[IDS].len / 4) return "the lengths do not add up to the ids";
    Py_ssize_t vocabulary = buffers[WORDS].len / (Py_ssize_t)word_bytes(model);
    for (Py_ssize_t n = 0; n < tokens; n++)
        if (batch.ids[n] < 0 || batch.ids[n] >= vocabulary) return "an id is outside the vocabulary";
    return NULL;
}

static PyObject *refuse(const char *fault) {
    PyErr_SetString(PyExc_ValueError, fault);
    return NULL;
}

static PyObject *finite_bytes(const float *numbers, size_t count) {
    for (size_t n = 0; n < count; n++)
        if (!isfinite(numbers[n])) return refuse("the model returned NaN");
    return PyBytes_FromStringAndSize((const char *)numbers, (Py_ssize_t)(sizeof(float) * count));
}

static PyObject *check_and_encode(const char *kernel_name, Model model, const Py_buffer *buffers) {
    const Kernel *kernel = kernel_named(kernel_name);
    if (!kernel) return refuse("this CPU has no such kernel");
    model.packed = buffers[PACKED].buf;
    model.words = buffers[WORDS].buf;
    Batch batch = {
        .ids = buffers[IDS].buf,
        .lengths = buffers[LENGTHS].buf,
        .second_lengths = buffers[SECOND_LENGTHS].buf,
        .texts = (size_t)buffers[LENGTHS].len / 4,
    };
    const char *fault = fault_in_model(&model);
    if (!fault) fault = fault_in_buffers(&model, buffers);
    if (!fault) fault = fault_in_batch(&model, batch, buffers);
    if (fault) return refuse(fault);

    size_t count = batch.texts * model.dimensions;
    float *vectors = PyMem_Calloc(count, sizeof(float));
    if (!vectors) return PyErr_NoMemory();
    float *peaks = buffers[PEAKS].len ? buffers[PEAKS].buf : NULL;
    encode(kernel, &model, batch, buffers[SCRATCH].buf, vectors, peaks);
    PyObject *result = finite_bytes(vectors, count);
    PyMem_Free(vectors);
    return result;
}

static PyObject *python_encode(PyObject *module, PyObject *arguments) {
    const char *kernel_name;
    Model model = {0};
    Py_buffer buffers[BUFFERS] = {{0}};
    if (!PyArg_ParseTuple(arguments, "s" SHAPE_FORMAT "y*y*iiiy*y*w*w*|y*", &kernel_name, SHAPE_FIELDS(model.shape),
                          &buffers[PACKED], &buffers[WORDS], &model.word_format, &model.pooling, &model.dimensions,
                          &buffers[IDS], &buffers[LENGTHS], &buffers[SCRATCH], &buffers[PEAKS],
                          &buffers[SECOND_LENGTHS]))
        return NULL;
    PyObject *result = check_and_encode(kernel_name, model, buffers);
    for (int n = 0; n < BUFFERS; n++) PyBuffer_Release(&buffers[n]);
    return result;
}

static PyObject *python_kernels(PyObject *module, PyObject *unused) {
    PyObject *names = PyList_New(available_count);
    if (!names) return NULL;
    for (int n = 0; n < available_count; n++) {
        PyObject *name = PyUnicode_FromString(available[n]->name);
        if (!name) {
            Py_DECREF(names);
            return NULL;
        }
        PyList_SetItem(names, n, name);
    }
    return names;
}

static PyObject *python_sizes(PyObject *module, PyObject *arguments) {
    Shape shape;
    if (!PyArg_ParseTuple(arguments, SHAPE_FORMAT, SHAPE_FIELDS(shape))) return NULL;
    if (!is_supported(shape)) Py_RETURN_NONE;
    return Py_BuildValue("nn", (Py_ssize_t)packed_bytes(shape, MEAN), (Py_ssize_t)scratch_bytes(shape));
}

static int add_constants(PyObject *module) {
    return PyModule_AddIntMacro(module, FLOAT16) || PyModule_AddIntMacro(module, BFLOAT16) ||
           PyModule_AddIntMacro(module, FLOAT32) || PyModule_AddIntMacro(module, MEAN) ||
           PyModule_AddIntMacro(module, FIRST_TOKEN) || PyModule_AddIntMacro(module, PAIR_SCORE);
}

static PyMethodDef methods[] = {
    {"kernels", python_kernels, METH_NOARGS, "The names of the kernels that this CPU runs, fastest first."},
    {"sizes", python_sizes, METH_VARARGS, "The bytes of packed weights and of scratch memory, or None if unsupported."},
    {"encode", python_encode, METH_VARARGS, "The texts' vectors in float32, end to end."},
    {NULL, NULL, 0, NULL},
};

static struct PyModuleDef definition = {
    .m_base = PyModuleDef_HEAD_INIT,
    .m_name = "_bert",
    .m_doc = "BERT in int8.",
    .m_methods = methods,
};

PyMODINIT_FUNC PyInit__bert(void) {
    available_count = find_kernels(available);
    PyObject *module = PyModule_Create(&definition);
    if (module && add_constants(module)) Py_CLEAR(module);
    return module;
}
