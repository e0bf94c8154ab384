/* AVX-512 with VNNI: one instruction adds 64 products into 32-bit sums. */
#include "targets.h"

#if defined(HAS_X86)
#include <immintrin.h>
#include <math.h>
BEGIN_TARGET("avx512f,avx512vnni,fma")

#define KERNEL AVX512_VNNI
#define KERNEL_NAME "avx512-vnni"
#include "avx512_floats.h"
enum { PANELS = 4, TILE_COLUMNS = 16 * PANELS };

/* Given the intrinsic, GCC copies each sum to another register and back. */
#if defined(IS_GCC)
#define ADD_PRODUCTS(sums, bytes, weights) __asm__("vpdpbusd %2, %1, %0" : "+v"(sums) : "v"(bytes), "v"(weights))
#else
#define ADD_PRODUCTS(sums, bytes, weights) sums = _mm512_dpbusd_epi32(sums, bytes, weights)
#endif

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
