/* Takes the place of the compiler's header, so that SIMDe runs the instructions that this CPU lacks. */
#include_next <immintrin.h>

#ifndef EMULATED_INTRINSICS
#define EMULATED_INTRINSICS
#define SIMDE_ENABLE_NATIVE_ALIASES
#include <simde/x86/avx512.h>

/* Those that SIMDe 0.7 lacks or misnames. */
#undef _mm512_madd_epi16
#define _mm512_madd_epi16 simde_mm512_madd_epi16
#define LANEWISE(To, From, value)                                 \
    __extension__({                                               \
        union { simde__m512i all; From own[16]; } in;             \
        union { simde__m512i all; To own[16]; } out = {0};        \
        __typeof__(given) copy = given;                           \
        __builtin_memcpy(&in, &copy, 64);                         \
        for (int n = 0; n < 16; n++) out.own[n] = (To)(value);    \
        out.all;                                                  \
    })
static inline simde__m512 to_floats(simde__m512i given) {
    return simde_mm512_castsi512_ps(LANEWISE(float, int32_t, in.own[n]));
}
static inline simde__m512i to_integers(simde__m512 given) { return LANEWISE(int32_t, float, __builtin_rintf(in.own[n])); }
static inline simde__m128i to_bytes(simde__m512i given) {
    return simde_mm512_castsi512_si128(LANEWISE(uint8_t, uint32_t, in.own[n] > 255 ? 255 : in.own[n]));
}
#define _mm512_cvtepi32_ps to_floats
#define _mm512_cvtps_epi32 to_integers
#define _mm512_cvtusepi32_epi8 to_bytes
#define _mm256_dpbusd_avx_epi32 simde_mm256_dpbusd_epi32
#endif
