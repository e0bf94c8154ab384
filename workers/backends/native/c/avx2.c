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

static inline void tile(const uint8_t *rows, const Matrix *matrix, int column, int32_t sums[][TILE_COLUMNS]) {
    size_t depth = (size_t)matrix->depth;
    const int8_t *weights = matrix->weights + column * depth;
    const int16_t *starts = matrix->starts + column * depth / 16;
    memset(sums, 0, sizeof(int32_t) * TILE_ROWS * TILE_COLUMNS);
    for (size_t group = 0; group < depth / 32; group++, starts += 32) {
        __m256i lanes[TILE_ROWS][2], own[2];
        UNROLLED for (int row = 0; row < TILE_ROWS; row++)
            UNROLLED for (int half = 0; half < 2; half++) lanes[row][half] = load_256(starts + 16 * half);
        size_t first = group / 4 * BLOCK + group % 4 * 4;
        const uint8_t *inputs[TILE_ROWS];
        const int8_t *panel = held(weights + 16 * first);
        UNROLLED for (int row = 0; row < TILE_ROWS; row++) inputs[row] = held(rows + row * depth + first);
        UNROLLED for (int k = 0; k < BLOCK; k += LANES) {
            UNROLLED for (int half = 0; half < 2; half++) own[half] = load_256(panel + 16 * k + 32 * half);
            UNROLLED for (int row = 0; row < TILE_ROWS; row++) {
                __m256i bytes = _mm256_set1_epi32(four_bytes(inputs[row] + k));
                UNROLLED for (int half = 0; half < 2; half++) {
                    lanes[row][half] = _mm256_add_epi16(lanes[row][half], _mm256_maddubs_epi16(bytes, own[half]));
                    SETTLE(lanes[row][half]);
                }
            }
        }
        UNROLLED for (int row = 0; row < TILE_ROWS; row++)
            UNROLLED for (int half = 0; half < 2; half++) {
                __m256i *to = (__m256i *)sums[row] + half, wide = _mm256_madd_epi16(lanes[row][half], _mm256_set1_epi16(1));
                _mm256_storeu_si256(to, _mm256_add_epi32(load_256(to), wide));
            }
    }
}

#include "steps.h"
END_TARGET
#endif
