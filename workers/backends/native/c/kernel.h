/* What a kernel is: the steps of a layer, written for one kind of CPU. */
#ifndef KERNEL_H
#define KERNEL_H

#include <stddef.h>
#include <stdint.h>

enum {
    LANES = 16,  /* floats in a vector, on every CPU, so that all sum in one order */
    BLOCK = 128, /* inputs that make eight groups of 16; a group is what AVX2 adds up in 16 bits */
    TILE_ROWS = 6,
    MAX_HEAD = 128,
    MAX_QUERIES = 32, /* the most queries that attention takes at once */
    SPARE_ROWS = 32,  /* tiles read this far past the last row, and drop what comes of it */
    MAX_KERNELS = 6
};

/* How a row of activations becomes bytes. packing.py bounds the weights to match. */
typedef struct {
    int zero;
    float norm; /* the largest L2 norm of a group, before rounding adds at most 2 */
} Coding;

static const Coding SYMMETRIC = {128, 187.9f};
static const Coding AFTER_GELU = {16, 252.9f};

typedef struct {
    int depth;
    int width;
    int zero;
    const int8_t *weights; /* [width / 16][depth / 4][16][4] */
    const int16_t *starts; /* [width / 16][depth / 32][16][2]: -zero times the sum of each group */
    const int32_t *totals; /* the sum of each column */
    const float *scales;
    const float *bias;
} Matrix;

typedef struct {
    const float *gain;
    const float *shift;
    const float *balance; /* shrinks outlier channels before quantising; the next weights grow to match */
} Norm;

/* Rows of activations as bytes, with the size of each row's step. */
typedef struct {
    uint8_t *bytes;
    float *steps;
} Quantised;

/* What becomes of a product's sums. */
typedef enum { STORE, GELU, ADD } Ending;

/* One text's attention. Each row of its buffers has a vector to spare at its end. */
typedef struct {
    const float *qkv; /* each token's queries, keys and values */
    size_t qkv_stride;
    float *attended;
    size_t attended_stride;
    float *scores; /* room for MAX_QUERIES scores of each key */
    int length;
    int queries; /* how many of the tokens, from the first, need a result */
    int width;
    int head_width;
} Attention;

typedef struct {
    const char *name;
    void (*normalise)(float *row, size_t width, Norm norm, float epsilon);
    float (*quantise)(const float *row, size_t width, const float *balance, Coding coding, uint8_t *bytes);
    void (*multiply)(Quantised rows, int count, const Matrix *matrix, Ending ending, float *out, size_t stride);
    void (*attend)(const Attention *text);
} Kernel;

/* List the kernels that this CPU runs, fastest first. Returns their number. */
int find_kernels(const Kernel *kernels[MAX_KERNELS]);

#endif
