/* Packed weights hold the positions, the first norm, the layers and any pair head, in that order. */
#include "weights.h"

#include <math.h>
#include <string.h>

static size_t positions_bytes(Shape shape) { return sizeof(float) * shape.width * shape.positions; }

static size_t norm_bytes(Shape shape) { return 3 * sizeof(float) * shape.width; }

static size_t matrix_bytes(size_t depth, size_t width) {
    size_t weights = depth * width;
    size_t starts = weights / 8;
    return weights + starts + 3 * sizeof(float) * width;
}

static size_t layer_bytes(Shape shape) {
    size_t attention = matrix_bytes(shape.width, 3 * shape.width) + matrix_bytes(shape.width, shape.width);
    size_t feed_forward = matrix_bytes(shape.width, shape.inner) + matrix_bytes(shape.inner, shape.width);
    return attention + feed_forward + 2 * norm_bytes(shape);
}

static size_t layer_offset(Shape shape, int number) {
    return positions_bytes(shape) + norm_bytes(shape) + number * layer_bytes(shape);
}

size_t packed_bytes(Shape shape, int pooling) {
    size_t bytes = layer_offset(shape, shape.layers);
    if (pooling != PAIR_SCORE) return bytes;
    size_t width = shape.width;
    size_t head_floats = width * width + 3 * width + 1;
    return bytes + sizeof(float) * head_floats;
}

size_t word_bytes(const Model *model) {
    size_t number_bytes = model->word_format == FLOAT32 ? 4 : 2;
    return number_bytes * model->shape.width;
}

/* Return the next bytes, and move past them. */
static const void *take(const uint8_t **next, size_t bytes) {
    const uint8_t *taken = *next;
    *next += bytes;
    return taken;
}

static const float *take_floats(const uint8_t **next, size_t count) { return take(next, sizeof(float) * count); }

static Matrix take_matrix(const uint8_t **next, int depth, int width, Coding coding) {
    size_t size = (size_t)depth * width;
    Matrix matrix = {.depth = depth, .width = width, .zero = coding.zero};
    matrix.weights = take(next, size);
    matrix.starts = take(next, size / 8);
    matrix.totals = take(next, sizeof(int32_t) * width);
    matrix.scales = take_floats(next, width);
    matrix.bias = take_floats(next, width);
    return matrix;
}

static Norm take_norm(const uint8_t **next, int width) {
    Norm norm;
    norm.gain = take_floats(next, width);
    norm.shift = take_floats(next, width);
    norm.balance = take_floats(next, width);
    return norm;
}

const float *position_of(const Model *model, int place) {
    const float *positions = (const float *)model->packed;
    return positions + (size_t)place * model->shape.width;
}

Norm first_norm_of(const Model *model) {
    const uint8_t *next = model->packed + positions_bytes(model->shape);
    return take_norm(&next, model->shape.width);
}

Layer layer_of(const Model *model, int number) {
    const uint8_t *next = model->packed + layer_offset(model->shape, number);
    int width = model->shape.width;
    int inner = model->shape.inner;
    Layer layer;
    layer.qkv = take_matrix(&next, width, 3 * width, SYMMETRIC);
    layer.merge = take_matrix(&next, width, width, SYMMETRIC);
    layer.middle_norm = take_norm(&next, width);
    layer.up = take_matrix(&next, width, inner, SYMMETRIC);
    layer.down = take_matrix(&next, inner, width, AFTER_GELU);
    layer.last_norm = take_norm(&next, width);
    return layer;
}

PairHead pair_head_of(const Model *model) {
    const uint8_t *next = model->packed + layer_offset(model->shape, model->shape.layers);
    size_t width = model->shape.width;
    PairHead head;
    head.second_text = take_floats(&next, width);
    head.pooler = take_floats(&next, width * width);
    head.pooler_bias = take_floats(&next, width);
    head.classifier = take_floats(&next, width);
    head.classifier_bias = take_floats(&next, 1);
    return head;
}

static uint32_t two_bytes(const uint8_t *bytes) { return bytes[0] | (uint32_t)bytes[1] << 8; }

static float from_float16(uint32_t bits) {
    int exponent = bits >> 10 & 31;
    int fraction = bits & 1023;
    if (exponent == 31) return NAN;
    float size = exponent ? ldexpf((float)(1024 + fraction), exponent - 25) : ldexpf((float)fraction, -24);
    return bits >> 15 ? -size : size;
}

/* bfloat16 is the upper half of a float32. */
static float from_bfloat16(uint32_t bits) {
    uint32_t whole = bits << 16;
    float value;
    memcpy(&value, &whole, sizeof value);
    return value;
}

void read_word(const Model *model, int32_t id, float *row) {
    const uint8_t *word = model->words + id * word_bytes(model);
    int width = model->shape.width;
    if (model->word_format == FLOAT32) {
        memcpy(row, word, word_bytes(model));
    } else if (model->word_format == BFLOAT16) {
        for (int n = 0; n < width; n++) row[n] = from_bfloat16(two_bytes(word + 2 * n));
    } else {
        for (int n = 0; n < width; n++) row[n] = from_float16(two_bytes(word + 2 * n));
    }
}
