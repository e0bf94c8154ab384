/* Vec as one register, for both 512-bit kernels. */
enum { FLOAT_ROWS = 8, FLOAT_VECTORS = 2 };

typedef __m512 Vec;

INLINE Vec all(float a) { return _mm512_set1_ps(a); }
INLINE Vec load(const float *from) { return _mm512_loadu_ps(from); }
INLINE Vec load_integers(const int32_t *from) { return _mm512_cvtepi32_ps(_mm512_loadu_si512(from)); }
INLINE Vec add(Vec a, Vec b) { return _mm512_add_ps(a, b); }
INLINE Vec sub(Vec a, Vec b) { return _mm512_sub_ps(a, b); }
INLINE Vec mul(Vec a, Vec b) { return _mm512_mul_ps(a, b); }
INLINE Vec divide(Vec a, Vec b) { return _mm512_div_ps(a, b); }
INLINE Vec fused(Vec a, Vec b, Vec c) { return _mm512_fmadd_ps(a, b, c); }
INLINE Vec upper(Vec a, Vec b) { return _mm512_max_ps(a, b); }
INLINE Vec lower(Vec a, Vec b) { return _mm512_min_ps(a, b); }
INLINE Vec absolute(Vec a) { return _mm512_abs_ps(a); }
INLINE Vec neighbours(Vec a) { return _mm512_shuffle_ps(a, a, 0xb1); }
INLINE Vec as_exponent(Vec a) { return _mm512_castsi512_ps(_mm512_slli_epi32(_mm512_castps_si512(a), 23)); }
INLINE void store(float *to, Vec a) { _mm512_storeu_ps(to, a); }

INLINE Vec interleave_low(Vec a, Vec b) {
    __m512i lanes = _mm512_setr_epi32(0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23);
    return _mm512_permutex2var_ps(a, lanes, b);
}

INLINE Vec interleave_high(Vec a, Vec b) {
    __m512i lanes = _mm512_setr_epi32(8, 24, 9, 25, 10, 26, 11, 27, 12, 28, 13, 29, 14, 30, 15, 31);
    return _mm512_permutex2var_ps(a, lanes, b);
}

INLINE void store_bytes(uint8_t *to, const Vec levels[4]) {
    __m512i first = _mm512_packs_epi32(_mm512_cvtps_epi32(levels[0]), _mm512_cvtps_epi32(levels[1]));
    __m512i second = _mm512_packs_epi32(_mm512_cvtps_epi32(levels[2]), _mm512_cvtps_epi32(levels[3]));
    __m512i bytes = _mm512_packus_epi16(first, second);
    /* Packing works within each quarter of a register. */
    __m512i order = _mm512_setr_epi32(0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15);
    _mm512_storeu_si512(to, _mm512_permutexvar_epi32(order, bytes));
}
