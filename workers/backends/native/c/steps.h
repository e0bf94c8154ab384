/* The steps of a kernel, written once. The file that includes this defines:
 *
 *   Vec and its operations           16 floats, each rounded as IEEE 754 says
 *   FLOAT_ROWS, FLOAT_VECTORS        the tile of sums that attention keeps in registers
 *   TILE_COLUMNS, tile()             the exact sums of (byte - zero) * weight for TILE_ROWS rows
 *   KERNEL, KERNEL_NAME
 *
 * In place of tile(), it may name as PRODUCT a file with a multiply_with() of its own.
 */
#include <math.h>

#if !defined(PRODUCT)
#define PRODUCT "steps_product.h"
#endif

/* The coefficients begin with that of the highest power. */
INLINE Vec polynomial(Vec x, const float *coefficients, int count) {
    Vec y = all(coefficients[0]);
    UNROLLED for (int n = 1; n < count; n++) y = fused(y, x, all(coefficients[n]));
    return y;
}

#include "steps_attention.h"
#include "steps_ending.h"
#include "steps_row.h"
#include PRODUCT

/* Each ending has its own copy of the loops, which then need not ask which it is. */
static void multiply(Quantised rows, int count, const Matrix *matrix, Ending ending, float *out, size_t stride) {
    switch (ending) {
    case STORE:
        multiply_with(rows, count, *matrix, STORE, out, stride);
        break;
    case GELU:
        multiply_with(rows, count, *matrix, GELU, out, stride);
        break;
    case ADD:
        multiply_with(rows, count, *matrix, ADD, out, stride);
        break;
    }
}

const Kernel KERNEL = {KERNEL_NAME, normalise, quantise, multiply, attend};
