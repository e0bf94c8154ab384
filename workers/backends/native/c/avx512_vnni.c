/* AVX-512 with VNNI: one instruction adds 64 products into 32-bit sums. */
#include "targets.h"

#if defined(HAS_X86)
#include <immintrin.h>
#include <math.h>
BEGIN_TARGET("avx512f,avx512bw,avx512vnni,fma")

#define KERNEL AVX512_VNNI
#define KERNEL_NAME "avx512-vnni"
#include "avx512_floats.h"
enum { PANELS = 4, TILE_COLUMNS = PANELS * LANES };

/* Given the intrinsic, GCC copies each sum to another register and back. */
#if defined(IS_GCC)
#define ADD_PRODUCTS(sums, bytes, weights) __asm__("vpdpbusd %2, %1, %0" : "+v"(sums) : "v"(bytes), "v"(weights))
#else
#define ADD_PRODUCTS(sums, bytes, weights) sums = _mm512_dpbusd_epi32(sums, bytes, weights)
#endif

APART void tile(const uint8_t *rows, const Matrix *matrix, size_t column, Ahead ahead, int32_t sums[][TILE_COLUMNS]) {
    size_t depth = matrix->depth;
    const int8_t *panels = matrix->weights + column * depth;
    __m512i totals[TILE_ROWS][PANELS];
    UNROLLED for (int v = 0; v < PANELS; v++) {
        __m512i column_totals = _mm512_loadu_si512(matrix->totals + column + v * LANES);
        __m512i start = _mm512_mullo_epi32(column_totals, _mm512_set1_epi32(-matrix->zero));
        UNROLLED for (int row = 0; row < TILE_ROWS; row++) totals[row][v] = start;
    }
    /* Given a loop that might not run, GCC stores the totals in every round. */
    size_t input = 0;
    IN_PAIRS do {
        __m512i weights[PANELS];
        UNROLLED for (int v = 0; v < PANELS; v++)
            weights[v] = _mm512_loadu_si512(panels + LANES * (v * depth + input));
        fetch_ahead(ahead, input);
        UNROLLED for (int row = 0; row < TILE_ROWS; row++) {
            __m512i bytes = _mm512_set1_epi32(four_bytes(rows + row * depth + input));
            UNROLLED for (int v = 0; v < PANELS; v++) ADD_PRODUCTS(totals[row][v], bytes, weights[v]);
        }
        input += 4;
    } while (input < depth);
    UNROLLED for (int row = 0; row < TILE_ROWS; row++)
        UNROLLED for (int v = 0; v < PANELS; v++) _mm512_storeu_si512(sums[row] + v * LANES, totals[row][v]);
}

#include "steps.h"
END_TARGET
#endif
