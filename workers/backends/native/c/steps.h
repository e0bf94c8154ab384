/* The steps of a kernel, written once. The file that includes this defines:
 *
 *   Vec and its operations   16 floats, each rounded as IEEE 754 says
 *   AT_ONCE                  how many sums attention keeps in registers; it divides 8
 *   TILE_COLUMNS, tile()     the exact sums of (byte - zero) * weight for TILE_ROWS rows
 *   KERNEL, KERNEL_NAME
 */
#include <math.h>

#define FOLDED(name, combine)                                                       \
    static inline float name(Vec v) {                                               \
        float x[LANES];                                                             \
        store(x, v);                                                                \
        UNROLLED for (int n = 0; n < 8; n++) x[n] = combine(x[n], x[n + 8]);        \
        UNROLLED for (int n = 0; n < 4; n++) x[n] = combine(x[n], x[n + 4]);        \
        return combine(combine(x[0], x[2]), combine(x[1], x[3]));                   \
    }
static inline float plus(float a, float b) { return a + b; }
static inline float larger(float a, float b) { return a > b ? a : b; }
FOLDED(sum_of, plus)
FOLDED(max_of, larger)

static inline Vec polynomial(Vec x, const float *coefficients, int count) {
    Vec y = all(coefficients[0]);
    UNROLLED for (int n = 1; n < count; n++) y = fused(y, x, all(coefficients[n]));
    return y;
}

/* GELU is max(x, 0) less a bump that ends at |x| = 4.25. The fit is within 0.00013. */
static inline Vec gelu(Vec x) {
    static const float bump[] = {3.08092442e-05f, -4.87769239e-04f, 2.42146009e-03f,  4.29995081e-04f, -4.36521418e-02f,
                                 1.35629263e-01f, -5.48072160e-02f, -3.77819284e-01f, 4.96752021e-01f, 1.11318661e-04f};
    return sub(upper(x, all(0)), polynomial(lower(absolute(x), all(4.25f)), bump, 10));
}

/* 2^x for x <= 0. Adding 1.5 * 2^23 rounds x, and leaves the biased exponent in the low bits. */
static inline Vec power_of_two(Vec x) {
    static const float near_zero[] = {9.55404826e-03f, 5.58707340e-02f, 2.40247003e-01f, 6.93127994e-01f, 9.99999438e-01f};
    x = upper(x, all(-60));
    Vec shifted = add(x, all(12582912.0f + 127));
    return mul(polynomial(sub(x, sub(shifted, all(12582912.0f + 127))), near_zero, 5), as_exponent(shifted));
}

static void normalise(float *row, int width, Norm norm, float epsilon) {
    Vec first = all(0), second = all(0);
    for (int n = 0; n < width; n += 2 * LANES) {
        first = add(first, load(row + n));
        second = add(second, load(row + n + LANES));
    }
    Vec mean = all(sum_of(add(first, second)) / (float)width);
    first = second = all(0);
    for (int n = 0; n < width; n += 2 * LANES) {
        Vec a = sub(load(row + n), mean), b = sub(load(row + n + LANES), mean);
        first = fused(a, a, first);
        second = fused(b, b, second);
    }
    Vec scale = all(1 / sqrtf(sum_of(add(first, second)) / (float)width + epsilon));
    for (int n = 0; n < width; n += LANES)
        store(row + n, fused(mul(sub(load(row + n), mean), scale), load(norm.gain + n), load(norm.shift + n)));
}

static inline Vec balanced(const float *row, const float *balance, int n) {
    return balance ? mul(load(row + n), load(balance + n)) : load(row + n);
}

/* Returns the row's step: the least that keeps each value in a byte, and each group's norm in its bound.
 * A group is two neighbouring lanes of the eight vectors in a block. */
static float quantise(const float *row, int width, const float *balance, Coding coding, uint8_t *bytes) {
    Vec high = all(0), low = all(0), norms = all(0);
    for (int block = 0; block < width; block += BLOCK) {
        Vec squares = all(0), own_high = all(0), own_low = all(0);
        UNROLLED for (int n = 0; n < BLOCK; n += LANES) {
            Vec x = balanced(row, balance, block + n);
            own_high = upper(own_high, x);
            own_low = lower(own_low, x);
            squares = fused(x, x, squares);
        }
        high = upper(high, own_high);
        low = lower(low, own_low);
        norms = upper(norms, add(squares, neighbours(squares)));
    }
    Vec reach = upper(mul(high, all(1.0f / (float)(255 - coding.zero))), mul(low, all(-1.0f / (float)coding.zero)));
    float step = larger(larger(max_of(reach), sqrtf(max_of(norms)) / coding.norm), 1e-12f);
    Vec scale = all(1 / step), zero = all((float)coding.zero);
    for (int n = 0; n < width; n += LANES) store_bytes(bytes + n, fused(balanced(row, balance, n), scale, zero));
    return step;
}

static void multiply(Rows rows, int count, const Matrix *matrix, Ending ending, float *out, int stride) {
    int32_t sums[TILE_ROWS][TILE_COLUMNS];
    size_t depth = (size_t)matrix->depth, share = TILE_COLUMNS * depth / 16;
    for (int column = 0; column < matrix->width; column += TILE_COLUMNS) {
        const float *scales = matrix->scales + column, *bias = matrix->bias + column;
        size_t ahead = (size_t)(column + TILE_COLUMNS) * depth, end = (size_t)matrix->width * depth;
        for (int first = 0; first < count; first += TILE_ROWS) {
            tile(rows.bytes + first * depth, matrix, column, sums);
            /* Each tile asks for a share of the next columns' weights, which are seldom in a near cache. */
            for (size_t n = 0; n < share && ahead < end; n += 64, ahead += 64) PREFETCH(matrix->weights + ahead);
            for (int row = first; row < count && row < first + TILE_ROWS; row++) {
                float *to = out + (size_t)row * stride + column;
                Vec step = all(rows.steps[row]);
                UNROLLED for (int n = 0; n < TILE_COLUMNS; n += LANES) {
                    Vec y = fused(load_integers(sums[row - first] + n), mul(step, load(scales + n)), load(bias + n));
                    store(to + n, ending == GELU ? gelu(y) : ending == ADD ? add(y, load(to + n)) : y);
                }
            }
        }
    }
}

/* Each key's weight for 16 queries, before it is divided by their total, which is returned. */
static inline Vec weigh(float queries[][LANES], const float *keys, int stride, int length, int head, float *scores) {
    Vec high = all(-3e38f), total = all(0);
    for (int key = 0; key < length; key += AT_ONCE) {
        Vec sums[AT_ONCE];
        const float *own[AT_ONCE];
        UNROLLED for (int n = 0; n < AT_ONCE; n++) {
            sums[n] = all(0);
            own[n] = keys + (size_t)(key + n < length ? key + n : length - 1) * stride;
        }
        for (int d = 0; d < head; d++) {
            Vec query = load(queries[d]);
            UNROLLED for (int n = 0; n < AT_ONCE; n++) sums[n] = fused(all(own[n][d]), query, sums[n]);
        }
        UNROLLED for (int n = 0; n < AT_ONCE; n++) {
            store(scores + (key + n) * LANES, sums[n]);
            high = upper(high, sums[n]);
        }
    }
    for (int key = 0; key < length; key++) {
        Vec weight = power_of_two(sub(load(scores + key * LANES), high));
        store(scores + key * LANES, weight);
        total = add(total, weight);
    }
    return total;
}

/* Queries lie along the lanes, so the softmax needs no sum across them. Their scale is in the weights. */
static void attend(const float *qkv, int stride, int length, int width, int head, float *scores, float *out) {
    float turned[MAX_HEAD][LANES];
    for (int start = 0; start < width; start += head) {
        for (int first = 0; first < length; first += LANES) {
            int count = length - first < LANES ? length - first : LANES;
            for (int d = 0; d < head; d++) store(turned[d], all(0));
            for (int lane = 0; lane < count; lane++)
                for (int d = 0; d < head; d++) turned[d][lane] = qkv[(size_t)(first + lane) * stride + start + d];
            Vec share = divide(all(1), weigh(turned, qkv + width + start, stride, length, head, scores));
            for (int d = 0; d < head; d += AT_ONCE) {
                Vec sums[AT_ONCE];
                const float *value = qkv + 2 * width + start + d;
                UNROLLED for (int n = 0; n < AT_ONCE; n++) sums[n] = all(0);
                for (int key = 0; key < length; key++, value += stride) {
                    Vec weight = load(scores + key * LANES);
                    UNROLLED for (int n = 0; n < AT_ONCE; n++) sums[n] = fused(all(value[n]), weight, sums[n]);
                }
                UNROLLED for (int n = 0; n < AT_ONCE; n++) store(turned[d + n], mul(sums[n], share));
            }
            for (int lane = 0; lane < count; lane++)
                for (int d = 0; d < head; d++) out[(size_t)(first + lane) * width + start + d] = turned[d][lane];
        }
    }
}

const Kernel KERNEL = {KERNEL_NAME, normalise, quantise, multiply, attend};
