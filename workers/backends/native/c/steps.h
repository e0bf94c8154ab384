/* The steps of a kernel, written once. The file that includes this defines:
 *
 *   Vec and its operations           16 floats, each rounded as IEEE 754 says
 *   FLOAT_ROWS, FLOAT_VECTORS        the tile of sums that attention keeps in registers
 *   TILE_COLUMNS, tile()             the exact sums of (byte - zero) * weight for TILE_ROWS rows
 *   KERNEL, KERNEL_NAME
 */
#include <math.h>

/* The coefficients begin with that of the highest power. */
INLINE Vec polynomial(Vec x, const float *coefficients, int count) {
    Vec y = all(coefficients[0]);
    UNROLLED for (int n = 1; n < count; n++) y = fused(y, x, all(coefficients[n]));
    return y;
}

#include "steps_attention.h"
#include "steps_product.h"
#include "steps_row.h"

const Kernel KERNEL = {KERNEL_NAME, normalise, quantise, multiply, attend};
