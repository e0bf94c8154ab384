/* AVX-VNNI: the products of AVX-512 VNNI, half as wide. */
#include "targets.h"

#if defined(HAS_AVX_VNNI)
#include <immintrin.h>
#include <math.h>
BEGIN_TARGET("avx2,fma,avxvnni")

#define KERNEL AVX_VNNI
#define KERNEL_NAME "avx-vnni"
#include "avx_floats.h"

/* Given the intrinsic, GCC copies each sum to another register and back. */
#if defined(IS_GCC)
#define ADD_PRODUCTS(sums, bytes, weights) __asm__("%{vex%} vpdpbusd %2, %1, %0" : "+x"(sums) : "x"(bytes), "x"(weights))
#else
#define ADD_PRODUCTS(sums, bytes, weights) sums = _mm256_dpbusd_avx_epi32(sums, bytes, weights)
#endif

static inline void tile(const uint8_t *rows, const Matrix *matrix, int column, int32_t sums[][TILE_COLUMNS]) {
    size_t depth = (size_t)matrix->depth;
    const int8_t *weights = matrix->weights + column * depth;
    __m256i totals[TILE_ROWS][2], own[2];
    UNROLLED for (int half = 0; half < 2; half++) {
        own[half] = _mm256_mullo_epi32(load_256(matrix->totals + column + 8 * half), _mm256_set1_epi32(-matrix->zero));
        UNROLLED for (int row = 0; row < TILE_ROWS; row++) totals[row][half] = own[half];
    }
    for (size_t k = 0; k < depth; k += 4) {
        UNROLLED for (int half = 0; half < 2; half++) own[half] = load_256(weights + 16 * k + 32 * half);
        UNROLLED for (int row = 0; row < TILE_ROWS; row++) {
            __m256i bytes = _mm256_set1_epi32(four_bytes(rows + row * depth + k));
            UNROLLED for (int half = 0; half < 2; half++) ADD_PRODUCTS(totals[row][half], bytes, own[half]);
        }
    }
    UNROLLED for (int row = 0; row < TILE_ROWS; row++)
        UNROLLED for (int half = 0; half < 2; half++) _mm256_storeu_si256((__m256i *)sums[row] + half, totals[row][half]);
}

#include "steps.h"
END_TARGET
#endif
