/* Vec as two AVX registers, for both 256-bit kernels. */
enum { FLOAT_ROWS = 6, FLOAT_VECTORS = 1, TILE_COLUMNS = LANES };

typedef struct {
    __m256 low;
    __m256 high;
} Vec;

#define ON_BOTH_HALVES(name, instruction) \
    INLINE Vec name(Vec a, Vec b) { return (Vec){instruction(a.low, b.low), instruction(a.high, b.high)}; }
ON_BOTH_HALVES(add, _mm256_add_ps)
ON_BOTH_HALVES(sub, _mm256_sub_ps)
ON_BOTH_HALVES(mul, _mm256_mul_ps)
ON_BOTH_HALVES(divide, _mm256_div_ps)
ON_BOTH_HALVES(upper, _mm256_max_ps)
ON_BOTH_HALVES(lower, _mm256_min_ps)
ON_BOTH_HALVES(without_bits, _mm256_andnot_ps)

INLINE __m256i load_256(const void *from) { return _mm256_loadu_si256((const __m256i *)from); }
INLINE void store_256(void *to, __m256i a) { _mm256_storeu_si256((__m256i *)to, a); }
INLINE __m256 shifted_up(__m256 a) { return _mm256_castsi256_ps(_mm256_slli_epi32(_mm256_castps_si256(a), 23)); }

INLINE Vec all(float a) { return (Vec){_mm256_set1_ps(a), _mm256_set1_ps(a)}; }
INLINE Vec load(const float *from) { return (Vec){_mm256_loadu_ps(from), _mm256_loadu_ps(from + 8)}; }
INLINE Vec absolute(Vec a) { return without_bits(all(-0.0f), a); }
INLINE Vec neighbours(Vec a) { return (Vec){_mm256_permute_ps(a.low, 0xb1), _mm256_permute_ps(a.high, 0xb1)}; }
INLINE Vec as_exponent(Vec a) { return (Vec){shifted_up(a.low), shifted_up(a.high)}; }

INLINE Vec load_integers(const int32_t *from) {
    return (Vec){_mm256_cvtepi32_ps(load_256(from)), _mm256_cvtepi32_ps(load_256(from + 8))};
}

INLINE Vec fused(Vec a, Vec b, Vec c) {
    return (Vec){_mm256_fmadd_ps(a.low, b.low, c.low), _mm256_fmadd_ps(a.high, b.high, c.high)};
}

INLINE Vec interleave(__m256 a, __m256 b) {
    __m256 first = _mm256_unpacklo_ps(a, b);
    __m256 second = _mm256_unpackhi_ps(a, b);
    return (Vec){_mm256_permute2f128_ps(first, second, 0x20), _mm256_permute2f128_ps(first, second, 0x31)};
}

INLINE Vec interleave_low(Vec a, Vec b) { return interleave(a.low, b.low); }
INLINE Vec interleave_high(Vec a, Vec b) { return interleave(a.high, b.high); }

INLINE void store(float *to, Vec a) {
    _mm256_storeu_ps(to, a.low);
    _mm256_storeu_ps(to + 8, a.high);
}

INLINE __m256i as_words(Vec a) { return _mm256_packs_epi32(_mm256_cvtps_epi32(a.low), _mm256_cvtps_epi32(a.high)); }

INLINE void store_bytes(uint8_t *to, const Vec levels[4]) {
    /* Packing works within each half of a register. */
    __m256i order = _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7);
    UNROLLED for (int v = 0; v < 4; v += 2) {
        __m256i bytes = _mm256_packus_epi16(as_words(levels[v]), as_words(levels[v + 1]));
        store_256(to + v * LANES, _mm256_permutevar8x32_epi32(bytes, order));
    }
}
