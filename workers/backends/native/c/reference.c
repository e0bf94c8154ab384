/* Plain C, with 32-bit sums. The tests hold every other kernel to its bits. */
#undef QUICK_TO_COMPILE
#define QUICK_TO_COMPILE 1
#include <math.h>

#include "targets.h"

#define KERNEL REFERENCE
#define KERNEL_NAME "reference"
enum { FLOAT_ROWS = 1, FLOAT_VECTORS = 1, TILE_COLUMNS = LANES };

typedef struct {
    float lane[LANES];
} Vec;

/* Return the vector whose lane number n is `value`. */
#define RETURN_LANES(value)                                 \
    Vec result;                                             \
    for (int n = 0; n < LANES; n++) result.lane[n] = value; \
    return result

/* The float whose exponent is in the low bits of this one. */
static float shifted_up(float value) {
    uint32_t bits;
    memcpy(&bits, &value, 4);
    bits <<= 23;
    memcpy(&value, &bits, 4);
    return value;
}

static Vec all(float a) { RETURN_LANES(a); }
static Vec load(const float *from) { RETURN_LANES(from[n]); }
static Vec load_integers(const int32_t *from) { RETURN_LANES((float)from[n]); }
static Vec add(Vec a, Vec b) { RETURN_LANES(a.lane[n] + b.lane[n]); }
static Vec sub(Vec a, Vec b) { RETURN_LANES(a.lane[n] - b.lane[n]); }
static Vec mul(Vec a, Vec b) { RETURN_LANES(a.lane[n] * b.lane[n]); }
static Vec divide(Vec a, Vec b) { RETURN_LANES(a.lane[n] / b.lane[n]); }
static Vec fused(Vec a, Vec b, Vec c) { RETURN_LANES(fmaf(a.lane[n], b.lane[n], c.lane[n])); }
static Vec upper(Vec a, Vec b) { RETURN_LANES(a.lane[n] > b.lane[n] ? a.lane[n] : b.lane[n]); }
static Vec lower(Vec a, Vec b) { RETURN_LANES(a.lane[n] < b.lane[n] ? a.lane[n] : b.lane[n]); }
static Vec absolute(Vec a) { RETURN_LANES(fabsf(a.lane[n])); }
static Vec neighbours(Vec a) { RETURN_LANES(a.lane[n ^ 1]); }
static Vec as_exponent(Vec a) { RETURN_LANES(shifted_up(a.lane[n])); }
static Vec interleave_low(Vec a, Vec b) { RETURN_LANES(n % 2 ? b.lane[n / 2] : a.lane[n / 2]); }
static Vec interleave_high(Vec a, Vec b) { RETURN_LANES(n % 2 ? b.lane[8 + n / 2] : a.lane[8 + n / 2]); }
static void store(float *to, Vec a) { memcpy(to, a.lane, sizeof a.lane); }

/* Round 64 floats to bytes. */
static void store_bytes(uint8_t *to, const Vec levels[4]) {
    for (int n = 0; n < 4 * LANES; n++) {
        float level = levels[n / LANES].lane[n % LANES];
        to[n] = (uint8_t)rintf(fminf(fmaxf(level, 0), 255));
    }
}

static void tile(const uint8_t *rows, const Matrix *matrix, size_t column, Ahead ahead, int32_t sums[][TILE_COLUMNS]) {
    size_t depth = matrix->depth;
    const int8_t *panel = matrix->weights + column * depth;
    for (size_t row = 0; row < TILE_ROWS; row++) {
        for (size_t n = 0; n < LANES; n++) {
            int32_t sum = 0;
            for (size_t input = 0; input < depth; input++) {
                int level = rows[row * depth + input] - matrix->zero;
                sum += level * panel[input / 4 * 64 + 4 * n + input % 4];
            }
            sums[row][n] = sum;
        }
    }
}

#include "steps.h"
