/* AMX: the products in the CPU's matrix unit, and the rest in AVX-512. */
#include "targets.h"

#if defined(HAS_AMX)
#include <immintrin.h>
#include <math.h>
BEGIN_TARGET("avx512f,avx512bw,fma,amx-tile,amx-int8")

#define KERNEL AMX
#define KERNEL_NAME "amx"
#define PRODUCT "amx_product.h"
#include "avx512_floats.h"
enum { TILE_COLUMNS = 2 * LANES };

#include "steps.h"
END_TARGET
#endif
