/* BERT's forward pass with int8 products. Every kernel does the same arithmetic, and gives the same bits. */
#ifndef BERT_H
#define BERT_H

#include <stddef.h>
#include <stdint.h>

enum {
    LANES = 16,    /* floats in a vector, on every CPU, so that all sum in one order */
    BLOCK = 128,   /* inputs that make eight groups of 16; a group is what AVX2 adds up in 16 bits */
    TILE_ROWS = 6,
    MAX_HEAD = 128,
    MAX_POSITIONS = 8192
};

/* How a row of activations becomes bytes. packing.py bounds the weights to match. */
typedef struct {
    int zero;
    float norm; /* the largest L2 norm of a group, before rounding adds at most 2 */
} Coding;

static const Coding SYMMETRIC = {128, 187.9f};
static const Coding AFTER_GELU = {16, 252.9f};

typedef struct {
    int depth, width, zero;
    const int8_t *weights; /* [width / 16][depth / 4][16][4] */
    const int16_t *starts; /* [width / 16][depth / 32][16][2]: -zero times the sum of each group */
    const int32_t *totals; /* the sum of each column */
    const float *scales, *bias;
} Matrix;

typedef struct {
    const float *gain, *shift;
    const float *balance; /* shrinks outlier channels before quantising; the next weights grow to match */
} Norm;

/* Quantised rows. There is room for a whole tile after the last. */
typedef struct {
    uint8_t *bytes;
    float *steps;
} Rows;

typedef enum { STORE, GELU, ADD } Ending;

typedef struct {
    const char *name;
    void (*normalise)(float *row, int width, Norm norm, float epsilon);
    float (*quantise)(const float *row, int width, const float *balance, Coding coding, uint8_t *bytes);
    void (*multiply)(Rows rows, int count, const Matrix *matrix, Ending ending, float *out, int stride);
    void (*attend)(const float *qkv, int stride, int length, int width, int head, float *scores, float *out);
} Kernel;

typedef struct {
    int width, inner, heads, layers, positions;
    float epsilon;
} Shape;

/* What a reranker has beyond the layers. */
typedef struct {
    const float *second_text; /* added to each token of a pair's second text */
    const float *pooler, *pooler_bias, *classifier, *classifier_bias;
} PairHead;

typedef enum { FLOAT16 = 2, BFLOAT16, FLOAT32 } WordFormat;
typedef enum { MEAN, FIRST_TOKEN, PAIR_SCORE } Pooling;

typedef struct {
    Shape shape;
    const uint8_t *packed;
    const uint8_t *words; /* the model's own table */
    int word_format, pooling, dimensions;
} Model;

/* Those that this CPU runs, fastest first, and then NULL. */
const Kernel *kernel_at(int place);

int is_supported(Shape shape);
size_t packed_bytes(Shape shape);
size_t head_bytes(Shape shape);
size_t word_bytes(const Model *model);
size_t scratch_bytes(Shape shape);
Matrix take_matrix(const uint8_t **packed, int depth, int width, Coding coding);

/* A unit vector for each text. `peaks`, if given, takes the largest value of each channel after each norm. */
void encode(const Kernel *kernel, const Model *model, const int32_t *ids, const int32_t *lengths,
            const int32_t *second_lengths, size_t texts, uint8_t *scratch, float *vectors, float *peaks);

#endif
