/* AVX-512 without VNNI: the 16-bit sums of avx2.c, twice as wide. */
#include "targets.h"

#if defined(HAS_X86)
#include <immintrin.h>
#include <math.h>
BEGIN_TARGET("avx512f,avx512bw,fma")

#define KERNEL AVX512
#define KERNEL_NAME "avx512"
#include "avx512_floats.h"
enum { PANELS = 2, TILE_COLUMNS = 16 * PANELS };

static inline void tile(const uint8_t *rows, const Matrix *matrix, int column, int32_t sums[][TILE_COLUMNS]) {
    size_t depth = (size_t)matrix->depth;
    const int8_t *weights = matrix->weights + column * depth;
    const int16_t *starts = matrix->starts + column * depth / 16;
    __m512i totals[TILE_ROWS][PANELS], lanes[TILE_ROWS][PANELS], own[PANELS];
    UNROLLED for (int row = 0; row < TILE_ROWS; row++)
        UNROLLED for (int p = 0; p < PANELS; p++) totals[row][p] = _mm512_setzero_si512();
    for (size_t group = 0; group < depth / 32; group++, starts += 32) {
        UNROLLED for (int row = 0; row < TILE_ROWS; row++)
            UNROLLED for (int p = 0; p < PANELS; p++) lanes[row][p] = _mm512_loadu_si512(starts + p * depth);
        size_t first = group / 4 * BLOCK + group % 4 * 4;
        const uint8_t *inputs[TILE_ROWS];
        const int8_t *panels[PANELS];
        UNROLLED for (int row = 0; row < TILE_ROWS; row++) inputs[row] = held(rows + row * depth + first);
        UNROLLED for (int p = 0; p < PANELS; p++) panels[p] = held(weights + 16 * (p * depth + first));
        UNROLLED for (int k = 0; k < BLOCK; k += LANES) {
            UNROLLED for (int p = 0; p < PANELS; p++) own[p] = _mm512_loadu_si512(panels[p] + 16 * k);
            UNROLLED for (int row = 0; row < TILE_ROWS; row++) {
                __m512i bytes = _mm512_set1_epi32(four_bytes(inputs[row] + k));
                UNROLLED for (int p = 0; p < PANELS; p++) {
                    lanes[row][p] = _mm512_add_epi16(lanes[row][p], _mm512_maddubs_epi16(bytes, own[p]));
                    SETTLE(lanes[row][p]);
                }
            }
        }
        UNROLLED for (int row = 0; row < TILE_ROWS; row++)
            UNROLLED for (int p = 0; p < PANELS; p++)
                totals[row][p] = _mm512_add_epi32(totals[row][p], _mm512_madd_epi16(lanes[row][p], _mm512_set1_epi16(1)));
    }
    UNROLLED for (int row = 0; row < TILE_ROWS; row++)
        UNROLLED for (int p = 0; p < PANELS; p++) _mm512_storeu_si512(sums[row] + 16 * p, totals[row][p]);
}

#include "steps.h"
END_TARGET
#endif
