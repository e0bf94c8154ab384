/* AVX2: a group's 16 products are added in wrapping 16-bit lanes, and widened once.
 *
 * That is exact. The true sum is at most the product of the two groups' L2 norms, which is kept within 32,767, and a
 * lane starts at -zero times the group's weights, so any wrapping cancels. A pair of weights is bounded too, since
 * the instruction that multiplies saturates.
 */
#include "targets.h"

#if defined(HAS_X86)
#include <immintrin.h>
#include <math.h>
BEGIN_TARGET("avx2,fma")

#define KERNEL AVX2
#define KERNEL_NAME "avx2"
#include "avx_floats.h"

/* The 16-bit sums of two groups, for each row and column. `rows` and `panel` begin at the groups' first input. */
INLINE void sum_groups(const uint8_t *rows, size_t depth, const int8_t *panel, const int16_t *starts,
                       __m256i sums[TILE_ROWS][2]) {
    const uint8_t *inputs[TILE_ROWS];
    UNROLLED for (int row = 0; row < TILE_ROWS; row++) {
        inputs[row] = held(rows + row * depth);
        UNROLLED for (int half = 0; half < 2; half++) sums[row][half] = load_256(starts + 16 * half);
    }
    UNROLLED for (int input = 0; input < BLOCK; input += LANES) {
        __m256i weights[2];
        UNROLLED for (int half = 0; half < 2; half++) weights[half] = load_256(panel + LANES * input + 32 * half);
        UNROLLED for (int row = 0; row < TILE_ROWS; row++) {
            __m256i bytes = _mm256_set1_epi32(four_bytes(inputs[row] + input));
            UNROLLED for (int half = 0; half < 2; half++) {
                __m256i products = _mm256_maddubs_epi16(bytes, weights[half]);
                sums[row][half] = _mm256_add_epi16(sums[row][half], products);
                SETTLE(sums[row][half]);
            }
        }
    }
}

/* GCC makes `rep stos` of a memset, and that is slow to start. */
INLINE void clear(int32_t sums[][TILE_COLUMNS]) {
    UNROLLED for (int row = 0; row < TILE_ROWS; row++)
        UNROLLED for (int half = 0; half < 2; half++) store_256(sums[row] + 8 * half, _mm256_setzero_si256());
}

APART void tile(const uint8_t *rows, const Matrix *matrix, size_t column, Ahead ahead, int32_t sums[][TILE_COLUMNS]) {
    size_t depth = matrix->depth;
    const int8_t *panel = matrix->weights + column * depth;
    const int16_t *starts = matrix->starts + column * depth / 16;
    /* The 16-bit sums take all registers, so the totals stay in memory. */
    clear(sums);
    for (size_t pair = 0; pair < depth / 32; pair++) {
        size_t first = pair / 4 * BLOCK + pair % 4 * 4;
        __m256i narrow[TILE_ROWS][2];
        fetch_ahead(ahead, 32 * pair);
        fetch_ahead(ahead, 32 * pair + 16);
        sum_groups(rows + first, depth, held(panel + LANES * first), starts + 32 * pair, narrow);
        UNROLLED for (int row = 0; row < TILE_ROWS; row++)
            UNROLLED for (int half = 0; half < 2; half++) {
                __m256i wide = _mm256_madd_epi16(narrow[row][half], _mm256_set1_epi16(1));
                int32_t *totals = sums[row] + 8 * half;
                store_256(totals, _mm256_add_epi32(load_256(totals), wide));
            }
    }
}

#include "steps.h"
END_TARGET
#endif
