/* The layer stack. Texts lie end to end without padding, and only attention looks beyond one row. */
#include "bert.h"

#include <math.h>
#include <string.h>

#include "pooling.h"
#include "weights.h"

enum {
    CHUNK_ROWS = 96,  /* rows that go through a layer's products together, so that they stay in cache */
    ROUND_ROWS = 192, /* rows that go through the stack together, unless one text has more */
    CACHE_LINE = 64
};

typedef struct {
    float *states;
    Quantised normed; /* the states after the latest norm */
    float *qkv;
    float *attended;
    float *scores;
    float *wide;     /* a chunk after GELU */
    Quantised chunk; /* a chunk's input to `merge` or to `down` */
} Scratch;

/* What stays the same while one batch is encoded. */
typedef struct {
    const Kernel *kernel;
    const Model *model;
    Scratch scratch;
    float *peaks;
} Pass;

int is_supported(Shape shape) {
    if (shape.width < 1 || shape.width > MAX_WIDTH || shape.width % BLOCK) return 0;
    if (shape.inner < 1 || shape.inner > MAX_INNER || shape.inner % BLOCK) return 0;
    if (shape.layers < 1 || shape.layers > MAX_LAYERS) return 0;
    if (shape.positions < 1 || shape.positions > MAX_POSITIONS) return 0;
    if (shape.heads < 1 || shape.width % shape.heads) return 0;
    int head_width = shape.width / shape.heads;
    return head_width % 8 == 0 && head_width <= MAX_HEAD;
}

static int smaller(int a, int b) { return a < b ? a : b; }

static int larger(int a, int b) { return a > b ? a : b; }

/* The spare vector also keeps the rows of one head out of each other's cache sets. */
static size_t qkv_stride(Shape shape) { return 3 * (size_t)shape.width + LANES; }

static size_t attended_stride(Shape shape) { return (size_t)shape.width + LANES; }

/* Return the next part of the memory, if there is any memory, and count its bytes. */
static void *reserve(uint8_t *memory, size_t *used, size_t bytes) {
    void *part = memory ? memory + *used : NULL;
    *used += (bytes + CACHE_LINE - 1) / CACHE_LINE * CACHE_LINE;
    return part;
}

/* Divide the memory. Returns the bytes that this takes. */
static size_t lay_out(Shape shape, uint8_t *memory, Scratch *scratch) {
    size_t rows = (size_t)larger(shape.positions, ROUND_ROWS) + SPARE_ROWS;
    size_t column_bytes = sizeof(float) * rows;
    size_t chunk_size = (size_t)CHUNK_ROWS * larger(shape.inner, shape.width);
    size_t used = 0;
    scratch->states = reserve(memory, &used, column_bytes * shape.width);
    scratch->normed.bytes = reserve(memory, &used, rows * shape.width);
    scratch->normed.steps = reserve(memory, &used, column_bytes);
    scratch->qkv = reserve(memory, &used, column_bytes * qkv_stride(shape));
    scratch->attended = reserve(memory, &used, column_bytes * attended_stride(shape));
    scratch->scores = reserve(memory, &used, column_bytes * MAX_QUERIES);
    scratch->wide = reserve(memory, &used, sizeof(float) * chunk_size);
    scratch->chunk.bytes = reserve(memory, &used, chunk_size);
    scratch->chunk.steps = reserve(memory, &used, sizeof(float) * CHUNK_ROWS);
    return used;
}

size_t scratch_bytes(Shape shape) {
    Scratch unused;
    return lay_out(shape, NULL, &unused);
}

static void add_to(float *row, const float *values, int width) {
    for (int n = 0; n < width; n++) row[n] += values[n];
}

/* Fill the states with each token's word and position. */
static void embed(const Pass *pass, Batch round) {
    const Model *model = pass->model;
    int width = model->shape.width;
    const int32_t *id = round.ids;
    float *state = pass->scratch.states;
    for (size_t text = 0; text < round.texts; text++) {
        int length = round.lengths[text];
        int second_length = model->pooling == PAIR_SCORE ? round.second_lengths[text] : 0;
        for (int place = 0; place < length; place++) {
            read_word(model, *id, state);
            add_to(state, position_of(model, place), width);
            if (length - place <= second_length) add_to(state, pair_head_of(model).second_text, width);
            id++;
            state += width;
        }
    }
}

static void record_peaks(float *peaks, const float *state, int width) {
    for (int n = 0; n < width; n++) peaks[n] = fmaxf(peaks[n], fabsf(state[n]));
}

/* Normalise rows of the states where they are, and quantise them for the next product. */
static void normalise(const Pass *pass, size_t first, size_t count, Norm norm, int norm_number) {
    int width = pass->model->shape.width;
    Quantised normed = pass->scratch.normed;
    for (size_t row = first; row < first + count; row++) {
        float *state = pass->scratch.states + row * width;
        pass->kernel->normalise(state, width, norm, pass->model->shape.epsilon);
        normed.steps[row] = pass->kernel->quantise(state, width, norm.balance, SYMMETRIC, normed.bytes + row * width);
        if (pass->peaks) record_peaks(pass->peaks + norm_number * width, state, width);
    }
}

/* Quantise a chunk of rows, and add their product with a matrix to the states. */
static void add_product(const Pass *pass, const float *rows, size_t stride, int count, const Matrix *matrix,
                        Coding coding, float *states) {
    Quantised chunk = pass->scratch.chunk;
    for (size_t row = 0; row < (size_t)count; row++) {
        uint8_t *bytes = chunk.bytes + row * matrix->depth;
        chunk.steps[row] = pass->kernel->quantise(rows + row * stride, matrix->depth, NULL, coding, bytes);
    }
    pass->kernel->multiply(chunk, count, matrix, ADD, states, matrix->width);
}

/* Attend within each text. With `first_only`, the results lie in one row for each text. */
static void attend(const Pass *pass, Batch round, int first_only) {
    Shape shape = pass->model->shape;
    Attention attention = {
        .qkv = pass->scratch.qkv,
        .qkv_stride = qkv_stride(shape),
        .attended = pass->scratch.attended,
        .attended_stride = attended_stride(shape),
        .scores = pass->scratch.scores,
        .width = shape.width,
        .head_width = shape.width / shape.heads,
    };
    for (size_t text = 0; text < round.texts; text++) {
        attention.length = round.lengths[text];
        attention.queries = first_only ? 1 : attention.length;
        pass->kernel->attend(&attention);
        attention.qkv += attention.length * attention.qkv_stride;
        attention.attended += attention.queries * attention.attended_stride;
    }
}

/* Move the state of each text's first token to the front. */
static void keep_first_states(const Pass *pass, Batch round) {
    size_t width = pass->model->shape.width;
    float *states = pass->scratch.states;
    size_t row = 0;
    for (size_t text = 0; text < round.texts; text++) {
        memmove(states + text * width, states + row * width, sizeof(float) * width);
        row += round.lengths[text];
    }
}

/* All of a layer that comes after attention, for one chunk of rows. */
static void finish_chunk(const Pass *pass, const Layer *layer, int layer_number, size_t first, int count) {
    Shape shape = pass->model->shape;
    Scratch scratch = pass->scratch;
    float *states = scratch.states + first * shape.width;
    const float *attended = scratch.attended + first * attended_stride(shape);
    Quantised normed = {scratch.normed.bytes + first * shape.width, scratch.normed.steps + first};

    add_product(pass, attended, attended_stride(shape), count, &layer->merge, SYMMETRIC, states);
    normalise(pass, first, count, layer->middle_norm, 2 * layer_number + 1);
    pass->kernel->multiply(normed, count, &layer->up, GELU, scratch.wide, shape.inner);
    add_product(pass, scratch.wide, shape.inner, count, &layer->down, AFTER_GELU, states);
    normalise(pass, first, count, layer->last_norm, 2 * layer_number + 2);
}

/* With `first_only`, the states afterwards have one row for each text. */
static void run_layer(const Pass *pass, Batch round, int rows, int layer_number, int first_only) {
    Layer layer = layer_of(pass->model, layer_number);
    Scratch scratch = pass->scratch;
    pass->kernel->multiply(scratch.normed, rows, &layer.qkv, STORE, scratch.qkv, qkv_stride(pass->model->shape));
    attend(pass, round, first_only);
    if (first_only) {
        keep_first_states(pass, round);
        rows = (int)round.texts;
    }
    /* Chunks of one size, since a small last one would wait for its weights. */
    int chunks = (rows + CHUNK_ROWS - 1) / CHUNK_ROWS;
    int tiles = (rows + TILE_ROWS - 1) / TILE_ROWS;
    int chunk_rows = (tiles + chunks - 1) / chunks * TILE_ROWS;
    for (int first = 0; first < rows; first += chunk_rows)
        finish_chunk(pass, &layer, layer_number, first, smaller(chunk_rows, rows - first));
}

static void encode_round(const Pass *pass, Batch round, int rows, float *vectors) {
    const Model *model = pass->model;
    int last_layer = model->shape.layers - 1;
    /* Where the first token is the vector, the last layer can drop the others. The peaks need them all. */
    int first_only = model->pooling != MEAN && !pass->peaks;

    embed(pass, round);
    normalise(pass, 0, rows, first_norm_of(model), 0);
    for (int layer = 0; layer < last_layer; layer++) run_layer(pass, round, rows, layer, 0);
    run_layer(pass, round, rows, last_layer, first_only);

    const float *states = pass->scratch.states;
    for (size_t text = 0; text < round.texts; text++) {
        int length = first_only ? 1 : round.lengths[text];
        pool(model, states, length, vectors + text * model->dimensions);
        states += (size_t)length * model->shape.width;
    }
}

void encode(const Kernel *kernel, const Model *model, Batch batch, uint8_t *scratch, float *vectors, float *peaks) {
    Pass pass = {.kernel = kernel, .model = model, .peaks = peaks};
    lay_out(model->shape, scratch, &pass.scratch);
    while (batch.texts) {
        Batch round = batch;
        int rows = batch.lengths[0];
        round.texts = 1;
        while (round.texts < batch.texts && rows + batch.lengths[round.texts] <= ROUND_ROWS) {
            rows += batch.lengths[round.texts];
            round.texts++;
        }
        encode_round(&pass, round, rows, vectors);

        batch.ids += rows;
        batch.lengths += round.texts;
        if (model->pooling == PAIR_SCORE) batch.second_lengths += round.texts;
        batch.texts -= round.texts;
        vectors += round.texts * model->dimensions;
    }
}
