/* Takes the place of the compiler's header, so that SIMDe runs the instructions that this CPU lacks. */
#include_next <immintrin.h>

#ifndef EMULATED_INTRINSICS
#define EMULATED_INTRINSICS
#define SIMDE_ENABLE_NATIVE_ALIASES
#include <simde/x86/avx512.h>

#include "tiles.h"

/* Those that SIMDe 0.7 lacks or misnames. */
static inline simde__m512 to_floats(simde__m512i vector) {
    int32_t integers[16];
    float floats[16];
    simde_mm512_storeu_si512(integers, vector);
    for (int n = 0; n < 16; n++) floats[n] = (float)integers[n];
    return simde_mm512_loadu_ps(floats);
}

static inline simde__m512i to_integers(simde__m512 vector) {
    float floats[16];
    int32_t integers[16];
    simde_mm512_storeu_ps(floats, vector);
    for (int n = 0; n < 16; n++) integers[n] = (int32_t)__builtin_rintf(floats[n]);
    return simde_mm512_loadu_si512(integers);
}

#undef _mm512_madd_epi16
#define _mm512_madd_epi16 simde_mm512_madd_epi16
#define _mm512_cvtepi32_ps to_floats
#define _mm512_cvtps_epi32 to_integers
#define _mm256_dpbusd_avx_epi32 simde_mm256_dpbusd_epi32
#endif
