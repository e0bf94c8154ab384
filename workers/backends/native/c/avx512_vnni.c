/* AVX-512 with VNNI: one instruction adds 64 products into 32-bit sums. */
#include "targets.h"

#if defined(HAS_X86)
#include <immintrin.h>
#include <math.h>
BEGIN_TARGET("avx512f,avx512vnni,fma")

#define KERNEL AVX512_VNNI
#define KERNEL_NAME "avx512-vnni"
enum { AT_ONCE = 8, PANELS = 4, TILE_COLUMNS = 16 * PANELS };

typedef __m512 Vec;

/* Given the intrinsic, GCC copies each sum to another register and back. */
#if defined(__GNUC__) && !defined(__clang__)
#define ADD_PRODUCTS(sums, bytes, weights) __asm__("vpdpbusd %2, %1, %0" : "+v"(sums) : "v"(bytes), "v"(weights))
#else
#define ADD_PRODUCTS(sums, bytes, weights) sums = _mm512_dpbusd_epi32(sums, bytes, weights)
#endif

static inline Vec all(float a) { return _mm512_set1_ps(a); }
static inline Vec load(const float *from) { return _mm512_loadu_ps(from); }
static inline Vec load_integers(const int32_t *from) { return _mm512_cvtepi32_ps(_mm512_loadu_si512(from)); }
static inline Vec add(Vec a, Vec b) { return _mm512_add_ps(a, b); }
static inline Vec sub(Vec a, Vec b) { return _mm512_sub_ps(a, b); }
static inline Vec mul(Vec a, Vec b) { return _mm512_mul_ps(a, b); }
static inline Vec divide(Vec a, Vec b) { return _mm512_div_ps(a, b); }
static inline Vec fused(Vec a, Vec b, Vec c) { return _mm512_fmadd_ps(a, b, c); }
static inline Vec upper(Vec a, Vec b) { return _mm512_max_ps(a, b); }
static inline Vec lower(Vec a, Vec b) { return _mm512_min_ps(a, b); }
static inline Vec absolute(Vec a) { return _mm512_abs_ps(a); }
static inline Vec neighbours(Vec a) { return _mm512_shuffle_ps(a, a, 0xb1); }
static inline Vec as_exponent(Vec a) { return _mm512_castsi512_ps(_mm512_slli_epi32(_mm512_castps_si512(a), 23)); }
static inline void store(float *to, Vec a) { _mm512_storeu_ps(to, a); }

static inline void store_bytes(uint8_t *to, Vec a) {
    _mm_storeu_si128((__m128i *)to, _mm512_cvtusepi32_epi8(_mm512_cvtps_epi32(upper(a, all(0)))));
}

static inline void tile(const uint8_t *rows, const Matrix *matrix, int column, int32_t sums[][TILE_COLUMNS]) {
    size_t depth = (size_t)matrix->depth;
    const int8_t *weights = matrix->weights + column * depth;
    __m512i totals[TILE_ROWS][PANELS], own[PANELS];
    UNROLLED for (int p = 0; p < PANELS; p++) {
        own[p] = _mm512_mullo_epi32(_mm512_loadu_si512(matrix->totals + column + 16 * p), _mm512_set1_epi32(-matrix->zero));
        UNROLLED for (int row = 0; row < TILE_ROWS; row++) totals[row][p] = own[p];
    }
    IN_PAIRS for (size_t k = 0; k < depth; k += 4) {
        UNROLLED for (int p = 0; p < PANELS; p++) own[p] = _mm512_loadu_si512(weights + 16 * (p * depth + k));
        UNROLLED for (int row = 0; row < TILE_ROWS; row++) {
            __m512i bytes = _mm512_set1_epi32(four_bytes(rows + row * depth + k));
            UNROLLED for (int p = 0; p < PANELS; p++) ADD_PRODUCTS(totals[row][p], bytes, own[p]);
        }
    }
    UNROLLED for (int row = 0; row < TILE_ROWS; row++)
        UNROLLED for (int p = 0; p < PANELS; p++) _mm512_storeu_si512(sums[row] + 16 * p, totals[row][p]);
}

#include "steps.h"
END_TARGET
#endif
