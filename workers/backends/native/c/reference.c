/* Plain C, with 32-bit sums. The tests hold every other kernel to its bits. */
#include <math.h>

#include "targets.h"

#define KERNEL REFERENCE
#define KERNEL_NAME "reference"
enum { AT_ONCE = 1, TILE_COLUMNS = 16 };

typedef struct {
    float x[LANES];
} Vec;

#define EACH_LANE(value)                          \
    Vec v;                                        \
    for (int n = 0; n < LANES; n++) v.x[n] = value; \
    return v

static float with_exponent(float shifted) {
    uint32_t bits;
    memcpy(&bits, &shifted, 4);
    bits <<= 23;
    memcpy(&shifted, &bits, 4);
    return shifted;
}

static Vec all(float a) { EACH_LANE(a); }
static Vec load(const float *from) { EACH_LANE(from[n]); }
static Vec load_integers(const int32_t *from) { EACH_LANE((float)from[n]); }
static Vec add(Vec a, Vec b) { EACH_LANE(a.x[n] + b.x[n]); }
static Vec sub(Vec a, Vec b) { EACH_LANE(a.x[n] - b.x[n]); }
static Vec mul(Vec a, Vec b) { EACH_LANE(a.x[n] * b.x[n]); }
static Vec divide(Vec a, Vec b) { EACH_LANE(a.x[n] / b.x[n]); }
static Vec fused(Vec a, Vec b, Vec c) { EACH_LANE(fmaf(a.x[n], b.x[n], c.x[n])); }
static Vec upper(Vec a, Vec b) { EACH_LANE(a.x[n] > b.x[n] ? a.x[n] : b.x[n]); }
static Vec lower(Vec a, Vec b) { EACH_LANE(a.x[n] < b.x[n] ? a.x[n] : b.x[n]); }
static Vec absolute(Vec a) { EACH_LANE(fabsf(a.x[n])); }
static Vec neighbours(Vec a) { EACH_LANE(a.x[n ^ 1]); }
static Vec as_exponent(Vec a) { EACH_LANE(with_exponent(a.x[n])); }
static void store(float *to, Vec a) { memcpy(to, a.x, sizeof a.x); }

static void store_bytes(uint8_t *to, Vec a) {
    for (int n = 0; n < LANES; n++) to[n] = (uint8_t)rintf(fminf(fmaxf(a.x[n], 0), 255));
}

static void tile(const uint8_t *rows, const Matrix *matrix, int column, int32_t sums[][TILE_COLUMNS]) {
    const int8_t *weights = matrix->weights + (size_t)column * matrix->depth;
    for (int row = 0; row < TILE_ROWS; row++, rows += matrix->depth)
        for (int n = 0; n < TILE_COLUMNS; n++) {
            sums[row][n] = 0;
            for (int k = 0; k < matrix->depth; k++)
                sums[row][n] += (rows[k] - matrix->zero) * weights[k / 4 * 64 + 4 * n + k % 4];
        }
}

#include "steps.h"
