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
enum { AT_ONCE = 4, TILE_COLUMNS = 16, PARTS = 4 };

typedef struct {
    float32x4_t x[PARTS];
} Vec;

#define EACH_PART(value)                                     \
    Vec v;                                                   \
    UNROLLED for (int n = 0; n < PARTS; n++) v.x[n] = value; \
    return v

static inline Vec all(float a) { EACH_PART(vdupq_n_f32(a)); }
static inline Vec load(const float *from) { EACH_PART(vld1q_f32(from + 4 * n)); }
static inline Vec load_integers(const int32_t *from) { EACH_PART(vcvtq_f32_s32(vld1q_s32(from + 4 * n))); }
static inline Vec add(Vec a, Vec b) { EACH_PART(vaddq_f32(a.x[n], b.x[n])); }
static inline Vec sub(Vec a, Vec b) { EACH_PART(vsubq_f32(a.x[n], b.x[n])); }
static inline Vec mul(Vec a, Vec b) { EACH_PART(vmulq_f32(a.x[n], b.x[n])); }
static inline Vec divide(Vec a, Vec b) { EACH_PART(vdivq_f32(a.x[n], b.x[n])); }
static inline Vec fused(Vec a, Vec b, Vec c) { EACH_PART(vfmaq_f32(c.x[n], a.x[n], b.x[n])); }
static inline Vec upper(Vec a, Vec b) { EACH_PART(vmaxq_f32(a.x[n], b.x[n])); }
static inline Vec lower(Vec a, Vec b) { EACH_PART(vminq_f32(a.x[n], b.x[n])); }
static inline Vec absolute(Vec a) { EACH_PART(vabsq_f32(a.x[n])); }
static inline Vec neighbours(Vec a) { EACH_PART(vrev64q_f32(a.x[n])); }
static inline Vec as_exponent(Vec a) { EACH_PART(vreinterpretq_f32_u32(vshlq_n_u32(vreinterpretq_u32_f32(a.x[n]), 23))); }

static inline void store(float *to, Vec a) {
    UNROLLED for (int n = 0; n < PARTS; n++) vst1q_f32(to + 4 * n, a.x[n]);
}

static inline void store_bytes(uint8_t *to, Vec a) {
    UNROLLED for (int n = 0; n < PARTS; n += 2) {
        int16x8_t words = vcombine_s16(vqmovn_s32(vcvtnq_s32_f32(a.x[n])), vqmovn_s32(vcvtnq_s32_f32(a.x[n + 1])));
        vst1_u8(to + 4 * n, vqmovun_s16(words));
    }
}

/* The lane must be a constant. */
#define ADD_PRODUCTS(lane)                                                                                      \
    UNROLLED for (int n = 0; n < PARTS; n++) {                                                                  \
        int8x16_t own = vld1q_s8(weights + 16 * k + 64 * lane + 16 * n);                                        \
        UNROLLED for (int row = 0; row < TILE_ROWS; row++)                                                      \
            totals[row][n] = vdotq_laneq_s32(totals[row][n], own, bytes[row], lane);                            \
    }

static inline void tile(const uint8_t *rows, const Matrix *matrix, int column, int32_t sums[][TILE_COLUMNS]) {
    size_t depth = (size_t)matrix->depth;
    const int8_t *weights = matrix->weights + column * depth;
    int32x4_t totals[TILE_ROWS][PARTS];
    int8x16_t bytes[TILE_ROWS];
    UNROLLED for (int n = 0; n < PARTS; n++)
        UNROLLED for (int row = 0; row < TILE_ROWS; row++)
            totals[row][n] = vmulq_n_s32(vld1q_s32(matrix->totals + column + 4 * n), 128 - matrix->zero);
    for (size_t k = 0; k < depth; k += 16) {
        UNROLLED for (int row = 0; row < TILE_ROWS; row++)
            bytes[row] = vreinterpretq_s8_u8(veorq_u8(vld1q_u8(rows + row * depth + k), vdupq_n_u8(128)));
        ADD_PRODUCTS(0) ADD_PRODUCTS(1) ADD_PRODUCTS(2) ADD_PRODUCTS(3)
    }
    UNROLLED for (int row = 0; row < TILE_ROWS; row++)
        UNROLLED for (int n = 0; n < PARTS; n++) vst1q_s32(sums[row] + 4 * n, totals[row][n]);
}

#include "steps.h"
END_TARGET
#endif
