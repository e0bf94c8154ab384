/* AVX-512 without VNNI: the 16-bit sums of avx2.c, twice as wide. */
#include "targets.h"

#if defined(HAS_X86)
#include <immintrin.h>
#include <math.h>
BEGIN_TARGET("avx512f,avx512bw,fma")

#define KERNEL AVX512
#define KERNEL_NAME "avx512"
#include "avx512_floats.h"
enum { PANELS = 2, TILE_COLUMNS = PANELS * LANES };

/* The 16-bit sums of two groups, for each row and column. `rows` and `panels` begin at the groups' first input. */
INLINE void sum_groups(const uint8_t *rows, size_t depth, const int8_t *panels, const int16_t *starts,
                       __m512i sums[TILE_ROWS][PANELS]) {
    const uint8_t *inputs[TILE_ROWS];
    const int8_t *panel[PANELS];
    UNROLLED for (int v = 0; v < PANELS; v++) panel[v] = held(panels + LANES * v * depth);
    UNROLLED for (int row = 0; row < TILE_ROWS; row++) {
        inputs[row] = held(rows + row * depth);
        UNROLLED for (int v = 0; v < PANELS; v++) sums[row][v] = _mm512_loadu_si512(starts + v * depth);
    }
    UNROLLED for (int input = 0; input < BLOCK; input += LANES) {
        __m512i weights[PANELS];
        UNROLLED for (int v = 0; v < PANELS; v++) weights[v] = _mm512_loadu_si512(panel[v] + LANES * input);
        UNROLLED for (int row = 0; row < TILE_ROWS; row++) {
            __m512i bytes = _mm512_set1_epi32(four_bytes(inputs[row] + input));
            UNROLLED for (int v = 0; v < PANELS; v++) {
                __m512i products = _mm512_maddubs_epi16(bytes, weights[v]);
                sums[row][v] = _mm512_add_epi16(sums[row][v], products);
                SETTLE(sums[row][v]);
            }
        }
    }
}

APART void tile(const uint8_t *rows, const Matrix *matrix, size_t column, Ahead ahead, int32_t sums[][TILE_COLUMNS]) {
    size_t depth = matrix->depth;
    const int8_t *panels = matrix->weights + column * depth;
    const int16_t *starts = matrix->starts + column * depth / 16;
    __m512i totals[TILE_ROWS][PANELS];
    UNROLLED for (int row = 0; row < TILE_ROWS; row++)
        UNROLLED for (int v = 0; v < PANELS; v++) totals[row][v] = _mm512_setzero_si512();
    for (size_t pair = 0; pair < depth / 32; pair++) {
        size_t first = pair / 4 * BLOCK + pair % 4 * 4;
        __m512i narrow[TILE_ROWS][PANELS];
        UNROLLED for (int n = 0; n < 32; n += 8) fetch_ahead(ahead, 32 * pair + n);
        sum_groups(rows + first, depth, panels + LANES * first, starts + 32 * pair, narrow);
        UNROLLED for (int row = 0; row < TILE_ROWS; row++)
            UNROLLED for (int v = 0; v < PANELS; v++) {
                __m512i wide = _mm512_madd_epi16(narrow[row][v], _mm512_set1_epi16(1));
                totals[row][v] = _mm512_add_epi32(totals[row][v], wide);
            }
    }
    UNROLLED for (int row = 0; row < TILE_ROWS; row++)
        UNROLLED for (int v = 0; v < PANELS; v++) _mm512_storeu_si512(sums[row] + v * LANES, totals[row][v]);
}

#include "steps.h"
END_TARGET
#endif
