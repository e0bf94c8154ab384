/* Arm NEON with dot products. They take signed bytes, so each activation is first moved down by 128. */
#include "targets.h"

#if defined(HAS_ARM)
#include <arm_neon.h>
#include <math.h>
#if defined(__clang__)
BEGIN_TARGET("dotprod")
#else
BEGIN_TARGET("arch=armv8.2-a+dotprod")
#endif

#define KERNEL NEON_DOT
#define KERNEL_NAME "neon-dot"
enum { FLOAT_ROWS = 4, FLOAT_VECTORS = 1, TILE_COLUMNS = LANES, PARTS = 4 };

typedef struct {
    float32x4_t part[PARTS];
} Vec;

/* Return the vector whose part number n is `value`. */
#define RETURN_PARTS(value)                                          \
    Vec result;                                                      \
    UNROLLED for (int n = 0; n < PARTS; n++) result.part[n] = value; \
    return result

INLINE float32x4_t shifted_up(float32x4_t a) { return vreinterpretq_f32_u32(vshlq_n_u32(vreinterpretq_u32_f32(a), 23)); }
INLINE float32x4_t zipped(float32x4_t a, float32x4_t b, int half) { return half ? vzip2q_f32(a, b) : vzip1q_f32(a, b); }

INLINE Vec all(float a) { RETURN_PARTS(vdupq_n_f32(a)); }
INLINE Vec load(const float *from) { RETURN_PARTS(vld1q_f32(from + 4 * n)); }
INLINE Vec load_integers(const int32_t *from) { RETURN_PARTS(vcvtq_f32_s32(vld1q_s32(from + 4 * n))); }
INLINE Vec add(Vec a, Vec b) { RETURN_PARTS(vaddq_f32(a.part[n], b.part[n])); }
INLINE Vec sub(Vec a, Vec b) { RETURN_PARTS(vsubq_f32(a.part[n], b.part[n])); }
INLINE Vec mul(Vec a, Vec b) { RETURN_PARTS(vmulq_f32(a.part[n], b.part[n])); }
INLINE Vec divide(Vec a, Vec b) { RETURN_PARTS(vdivq_f32(a.part[n], b.part[n])); }
INLINE Vec fused(Vec a, Vec b, Vec c) { RETURN_PARTS(vfmaq_f32(c.part[n], a.part[n], b.part[n])); }
INLINE Vec upper(Vec a, Vec b) { RETURN_PARTS(vmaxq_f32(a.part[n], b.part[n])); }
INLINE Vec lower(Vec a, Vec b) { RETURN_PARTS(vminq_f32(a.part[n], b.part[n])); }
INLINE Vec absolute(Vec a) { RETURN_PARTS(vabsq_f32(a.part[n])); }
INLINE Vec neighbours(Vec a) { RETURN_PARTS(vrev64q_f32(a.part[n])); }
INLINE Vec as_exponent(Vec a) { RETURN_PARTS(shifted_up(a.part[n])); }
INLINE Vec interleave_low(Vec a, Vec b) { RETURN_PARTS(zipped(a.part[n / 2], b.part[n / 2], n % 2)); }
INLINE Vec interleave_high(Vec a, Vec b) { RETURN_PARTS(zipped(a.part[2 + n / 2], b.part[2 + n / 2], n % 2)); }

INLINE void store(float *to, Vec a) {
    UNROLLED for (int n = 0; n < PARTS; n++) vst1q_f32(to + 4 * n, a.part[n]);
}

INLINE int16x4_t as_words(float32x4_t levels) { return vqmovn_s32(vcvtnq_s32_f32(levels)); }

INLINE void store_bytes(uint8_t *to, const Vec levels[4]) {
    UNROLLED for (int v = 0; v < 4; v++)
        UNROLLED for (int n = 0; n < PARTS; n += 2) {
            int16x8_t words = vcombine_s16(as_words(levels[v].part[n]), as_words(levels[v].part[n + 1]));
            vst1_u8(to + v * LANES + 4 * n, vqmovun_s16(words));
        }
}

/* Add the products of four of each row's 16 bytes. It is a macro, since the lane must be a constant. */
#define ADD_PRODUCTS(lane)                                                               \
    UNROLLED for (int n = 0; n < PARTS; n++) {                                           \
        int8x16_t weights = vld1q_s8(panel + LANES * input + 64 * lane + 16 * n);        \
        UNROLLED for (int row = 0; row < TILE_ROWS; row++)                               \
            totals[row][n] = vdotq_laneq_s32(totals[row][n], weights, bytes[row], lane); \
    }

APART void tile(const uint8_t *rows, const Matrix *matrix, size_t column, Ahead ahead, int32_t sums[][TILE_COLUMNS]) {
    size_t depth = matrix->depth;
    const int8_t *panel = matrix->weights + column * depth;
    int32x4_t totals[TILE_ROWS][PARTS];
    UNROLLED for (int n = 0; n < PARTS; n++) {
        int32x4_t column_totals = vld1q_s32(matrix->totals + column + 4 * n);
        int32x4_t start = vmulq_n_s32(column_totals, 128 - matrix->zero);
        UNROLLED for (int row = 0; row < TILE_ROWS; row++) totals[row][n] = start;
    }
    for (size_t input = 0; input < depth; input += 16) {
        int8x16_t bytes[TILE_ROWS];
        fetch_ahead(ahead, input);
        UNROLLED for (int row = 0; row < TILE_ROWS; row++) {
            uint8x16_t unsigned_bytes = vld1q_u8(rows + row * depth + input);
            bytes[row] = vreinterpretq_s8_u8(veorq_u8(unsigned_bytes, vdupq_n_u8(128)));
        }
        ADD_PRODUCTS(0)
        ADD_PRODUCTS(1)
        ADD_PRODUCTS(2)
        ADD_PRODUCTS(3)
    }
    UNROLLED for (int row = 0; row < TILE_ROWS; row++)
        UNROLLED for (int n = 0; n < PARTS; n++) vst1q_s32(sums[row] + 4 * n, totals[row][n]);
}

#include "steps.h"
END_TARGET
#endif
