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
#define ADD_PRODUCTS(sums, bytes, weights) \
    __asm__("%{vex%} vpdpbusd %2, %1, %0" : "+x"(sums) : "x"(bytes), "x"(weights))
#else
#define ADD_PRODUCTS(sums, bytes, weights) sums = _mm256_dpbusd_avx_epi32(sums, bytes, weights)
#endif

APART void tile(const uint8_t *rows, const Matrix *matrix, size_t column, Ahead ahead, int32_t sums[][TILE_COLUMNS]) {
    size_t depth = matrix->depth;
    const int8_t *panel = matrix->weights + column * depth;
    __m256i totals[TILE_ROWS][2];
    UNROLLED for (int half = 0; half < 2; half++) {
        __m256i column_totals = load_256(matrix->totals + column + 8 * half);
        __m256i start = _mm256_mullo_epi32(column_totals, _mm256_set1_epi32(-matrix->zero));
        UNROLLED for (int row = 0; row < TILE_ROWS; row++) totals[row][half] = start;
    }
    /* Given a loop that might not run, GCC stores the totals in every round. */
    size_t first = 0;
    do {
        fetch_ahead(ahead, first);
        UNROLLED for (size_t n = 0; n < LANES; n += 4) {
            size_t input = first + n;
            __m256i weights[2];
            UNROLLED for (int half = 0; half < 2; half++) weights[half] = load_256(panel + LANES * input + 32 * half);
            UNROLLED for (int row = 0; row < TILE_ROWS; row++) {
                __m256i bytes = _mm256_set1_epi32(four_bytes(rows + row * depth + input));
                UNROLLED for (int half = 0; half < 2; half++) ADD_PRODUCTS(totals[row][half], bytes, weights[half]);
            }
        }
        first += LANES;
    } while (first < depth);
    UNROLLED for (int row = 0; row < TILE_ROWS; row++)
        UNROLLED for (int half = 0; half < 2; half++) store_256(sums[row] + 8 * half, totals[row][half]);
}

#include "steps.h"
END_TARGET
#endif
