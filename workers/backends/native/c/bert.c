/* The layer stack. Texts lie end to end without padding, and only attention looks beyond one row. */
#include "bert.h"

#include <math.h>
#include <string.h>

enum {
    CHUNK = 96,  /* rows that go through a layer's products together, so that they stay in cache */
    GROUP = 192, /* rows that go through the stack together, unless one text has more */
    PAD = 16     /* keeps the rows of one head out of each other's cache sets */
};

typedef struct {
    float *states, *qkv, *attended, *wide, *scores;
    Rows normed, chunk;
} Scratch;

typedef struct {
    const Kernel *kernel;
    Shape shape;
    Scratch at;
    float *peaks;
} Pass;

static const void *take(const uint8_t **packed, size_t bytes) {
    *packed += bytes;
    return *packed - bytes;
}

static size_t matrix_bytes(size_t depth, size_t width) { return depth * width + depth * width / 8 + 12 * width; }

Matrix take_matrix(const uint8_t **packed, int depth, int width, Coding coding) {
    size_t size = (size_t)depth * width, row = 4 * (size_t)width;
    Matrix matrix = {depth, width, coding.zero, NULL, NULL, NULL, NULL, NULL};
    matrix.weights = take(packed, size);
    matrix.starts = take(packed, size / 8);
    matrix.totals = take(packed, row);
    matrix.scales = take(packed, row);
    matrix.bias = take(packed, row);
    return matrix;
}

static Norm take_norm(const uint8_t **packed, int width) {
    const float *values = take(packed, 12 * (size_t)width);
    return (Norm){values, values + width, values + 2 * width};
}

int is_supported(Shape s) {
    int sized = s.width > 0 && s.width <= 4096 && s.inner > 0 && s.inner <= 16384 && s.layers > 0 && s.layers <= 64;
    return sized && s.positions > 0 && s.positions <= MAX_POSITIONS && s.width % BLOCK == 0 && s.inner % BLOCK == 0 &&
           s.heads > 0 && s.heads <= s.width / 8 && s.width % (8 * s.heads) == 0 && s.width / s.heads <= MAX_HEAD;
}

size_t packed_bytes(Shape s) {
    size_t w = (size_t)s.width, i = (size_t)s.inner;
    size_t layer = matrix_bytes(w, 3 * w) + matrix_bytes(w, w) + matrix_bytes(w, i) + matrix_bytes(i, w) + 24 * w;
    return 4 * w * s.positions + 12 * w + layer * s.layers;
}

size_t head_bytes(Shape s) { return 4 * ((size_t)s.width * (s.width + 3) + 1); }

size_t word_bytes(const Model *model) { return (size_t)model->shape.width * (model->word_format == FLOAT32 ? 4 : 2); }

static PairHead head_of(const Model *model) {
    size_t width = (size_t)model->shape.width;
    const float *values = (const float *)(model->packed + packed_bytes(model->shape));
    const float *after_pooler = values + width + width * width;
    return (PairHead){values, values + width, after_pooler, after_pooler + width, after_pooler + 2 * width};
}

/* Returns the bytes that it needs. With no memory, it only counts them. */
static size_t lay_out(Shape s, uint8_t *memory, Scratch *at) {
    size_t rows = (size_t)(s.positions > GROUP ? s.positions : GROUP) + TILE_ROWS, w = (size_t)s.width, used = 0;
    size_t widest = (size_t)(s.inner > s.width ? s.inner : s.width);
    size_t sizes[] = {4 * rows * w, 4 * rows * (3 * w + PAD), 4 * rows * w, 4 * CHUNK * widest, 4 * (rows + 8) * LANES,
                      rows * w,     4 * rows,                 CHUNK * widest, 4 * CHUNK};
    void *parts[sizeof sizes / sizeof *sizes];
    for (size_t n = 0; n < sizeof sizes / sizeof *sizes; n++) {
        parts[n] = memory ? memory + used : NULL;
        used += (sizes[n] + 63) / 64 * 64;
    }
    *at = (Scratch){parts[0], parts[1], parts[2], parts[3], parts[4], {parts[5], parts[6]}, {parts[7], parts[8]}};
    return used;
}

size_t scratch_bytes(Shape shape) {
    Scratch unused;
    return lay_out(shape, NULL, &unused);
}

static float from_half(const uint8_t *bytes) {
    int bits = bytes[0] | bytes[1] << 8, exponent = bits >> 10 & 31, fraction = bits & 1023;
    float size = exponent == 31 ? NAN : ldexpf((float)(fraction + (exponent ? 1024 : 0)), (exponent ? exponent : 1) - 25);
    return bits >> 15 ? -size : size;
}

static float from_bfloat(const uint8_t *bytes) {
    uint32_t bits = (uint32_t)bytes[0] << 16 | (uint32_t)bytes[1] << 24;
    float value;
    memcpy(&value, &bits, 4);
    return value;
}

static void embed(const Model *model, int32_t id, const float *place, float *row) {
    int width = model->shape.width;
    const uint8_t *word = model->words + (size_t)id * word_bytes(model);
    if (model->word_format == FLOAT32)
        memcpy(row, word, 4 * (size_t)width);
    else if (model->word_format == BFLOAT16)
        for (int n = 0; n < width; n++) row[n] = from_bfloat(word + 2 * n);
    else
        for (int n = 0; n < width; n++) row[n] = from_half(word + 2 * n);
    for (int n = 0; n < width; n++) row[n] += place[n];
}

static Rows from_row(Rows rows, int first, int width) {
    return (Rows){rows.bytes + (size_t)first * width, rows.steps + first};
}

static void quantise(const Pass *pass, const float *values, int count, int width, Coding coding) {
    Rows to = pass->at.chunk;
    for (size_t row = 0; row < (size_t)count; row++)
        to.steps[row] = pass->kernel->quantise(values + row * width, width, NULL, coding, to.bytes + row * width);
}

/* Normalise rows of the states where they are, and quantise them for the next product. */
static void normalise(const Pass *pass, int first, int count, Norm norm, int number) {
    int width = pass->shape.width;
    for (size_t row = (size_t)first; row < (size_t)(first + count); row++) {
        float *state = pass->at.states + row * width, *peaks = pass->peaks ? pass->peaks + number * width : NULL;
        pass->kernel->normalise(state, width, norm, pass->shape.epsilon);
        uint8_t *bytes = pass->at.normed.bytes + row * width;
        pass->at.normed.steps[row] = pass->kernel->quantise(state, width, norm.balance, SYMMETRIC, bytes);
        for (int n = 0; peaks && n < width; n++) peaks[n] = fmaxf(peaks[n], fabsf(state[n]));
    }
}

static void run_layer(const Pass *pass, const uint8_t **packed, int layer, const int32_t *lengths, size_t texts,
                      int rows) {
    const Kernel *kernel = pass->kernel;
    Scratch at = pass->at;
    int width = pass->shape.width, inner = pass->shape.inner, stride = 3 * width + PAD;
    Matrix qkv = take_matrix(packed, width, 3 * width, SYMMETRIC);
    Matrix merge = take_matrix(packed, width, width, SYMMETRIC);
    Norm middle = take_norm(packed, width);
    Matrix up = take_matrix(packed, width, inner, SYMMETRIC);
    Matrix down = take_matrix(packed, inner, width, AFTER_GELU);
    Norm last = take_norm(packed, width);

    kernel->multiply(at.normed, rows, &qkv, STORE, at.qkv, stride);
    for (size_t text = 0, row = 0; text < texts; row += lengths[text++])
        kernel->attend(at.qkv + row * stride, stride, lengths[text], width, width / pass->shape.heads, at.scores,
                       at.attended + row * width);
    for (int first = 0; first < rows; first += CHUNK) {
        int count = rows - first < CHUNK ? rows - first : CHUNK;
        float *states = at.states + (size_t)first * width;
        quantise(pass, at.attended + (size_t)first * width, count, width, SYMMETRIC);
        kernel->multiply(at.chunk, count, &merge, ADD, states, width);
        normalise(pass, first, count, middle, 2 * layer + 1);
        kernel->multiply(from_row(at.normed, first, width), count, &up, GELU, at.wide, inner);
        quantise(pass, at.wide, count, inner, AFTER_GELU);
        kernel->multiply(at.chunk, count, &down, ADD, states, width);
        normalise(pass, first, count, last, 2 * layer + 2);
    }
}

/* By Lambert's continued fraction, since the last bit of the C library's tanh differs between systems. */
static double hyperbolic_tangent(double x) {
    if (fabs(x) > 10) return x > 0 ? 1 : -1;
    double fraction = 0;
    for (int odd = 41; odd > 1; odd -= 2) fraction = x * x / (odd + fraction);
    return x / (1 + fraction);
}

static float score_pair(const Model *model, const float *state) {
    PairHead head = head_of(model);
    size_t width = (size_t)model->shape.width;
    float pooled[4096];
    memcpy(pooled, head.pooler_bias, 4 * width);
    for (size_t k = 0; k < width; k++)
        for (size_t n = 0; n < width; n++) pooled[n] += state[k] * head.pooler[k * width + n];
    double logit = *head.classifier_bias;
    for (size_t n = 0; n < width; n++) logit += hyperbolic_tangent(pooled[n]) * head.classifier[n];
    return (float)logit;
}

static void pool(const Model *model, const float *states, int length, float *vector) {
    if (model->pooling == PAIR_SCORE) {
        *vector = score_pair(model, states);
        return;
    }
    double squares = 0;
    memcpy(vector, states, 4 * (size_t)model->dimensions);
    for (size_t row = 1; row < (size_t)length && model->pooling == MEAN; row++)
        for (int n = 0; n < model->dimensions; n++) vector[n] += states[row * model->shape.width + n];
    for (int n = 0; n < model->dimensions; n++) squares += (double)vector[n] * vector[n];
    float scale = (float)(1 / sqrt(squares));
    for (int n = 0; n < model->dimensions; n++) vector[n] *= scale;
}

void encode(const Kernel *kernel, const Model *model, const int32_t *ids, const int32_t *lengths,
            const int32_t *second_lengths, size_t texts, uint8_t *scratch, float *vectors, float *peaks) {
    Pass pass = {kernel, model->shape, {0}, peaks};
    size_t width = (size_t)model->shape.width;
    lay_out(model->shape, scratch, &pass.at);
    while (texts) {
        const uint8_t *packed = model->packed;
        const float *places = take(&packed, 4 * width * model->shape.positions);
        size_t taken = 0;
        int rows = 0;
        for (; taken < texts && (!taken || rows + lengths[taken] <= GROUP); taken++)
            for (int place = 0; place < lengths[taken]; place++) {
                float *row = pass.at.states + rows++ * width;
                embed(model, *ids++, places + place * width, row);
                if (model->pooling != PAIR_SCORE || place < lengths[taken] - second_lengths[taken]) continue;
                const float *second_text = head_of(model).second_text;
                for (size_t n = 0; n < width; n++) row[n] += second_text[n];
            }
        normalise(&pass, 0, rows, take_norm(&packed, model->shape.width), 0);
        for (int layer = 0; layer < model->shape.layers; layer++) run_layer(&pass, &packed, layer, lengths, taken, rows);
        for (size_t text = 0, row = 0; text < taken; row += lengths[text++], vectors += model->dimensions)
            pool(model, pass.at.states + row * width, lengths[text], vectors);
        lengths += taken;
        if (model->pooling == PAIR_SCORE) second_lengths += taken;
        texts -= taken;
    }
}
