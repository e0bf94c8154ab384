/* Vec as two AVX registers, for both 256-bit kernels. */
enum { AT_ONCE = 4, TILE_COLUMNS = 16 };

typedef struct {
    __m256 low, high;
} Vec;

#define BOTH(name, op) \
    static inline Vec name(Vec a, Vec b) { return (Vec){op(a.low, b.low), op(a.high, b.high)}; }
BOTH(add, _mm256_add_ps)
BOTH(sub, _mm256_sub_ps)
BOTH(mul, _mm256_mul_ps)
BOTH(divide, _mm256_div_ps)
BOTH(upper, _mm256_max_ps)
BOTH(lower, _mm256_min_ps)
BOTH(without_bits, _mm256_andnot_ps)

static inline __m256i load_256(const void *from) { return _mm256_loadu_si256((const __m256i *)from); }
static inline __m256 shifted_up(__m256 a) { return _mm256_castsi256_ps(_mm256_slli_epi32(_mm256_castps_si256(a), 23)); }

static inline Vec all(float a) { return (Vec){_mm256_set1_ps(a), _mm256_set1_ps(a)}; }
static inline Vec load(const float *from) { return (Vec){_mm256_loadu_ps(from), _mm256_loadu_ps(from + 8)}; }
static inline Vec absolute(Vec a) { return without_bits(all(-0.0f), a); }
static inline Vec neighbours(Vec a) { return (Vec){_mm256_permute_ps(a.low, 0xb1), _mm256_permute_ps(a.high, 0xb1)}; }
static inline Vec as_exponent(Vec a) { return (Vec){shifted_up(a.low), shifted_up(a.high)}; }

static inline Vec load_integers(const int32_t *from) {
    return (Vec){_mm256_cvtepi32_ps(load_256(from)), _mm256_cvtepi32_ps(load_256(from + 8))};
}

static inline Vec fused(Vec a, Vec b, Vec c) {
    return (Vec){_mm256_fmadd_ps(a.low, b.low, c.low), _mm256_fmadd_ps(a.high, b.high, c.high)};
}

static inline void store(float *to, Vec a) {
    _mm256_storeu_ps(to, a.low);
    _mm256_storeu_ps(to + 8, a.high);
}

static inline void store_bytes(uint8_t *to, Vec a) {
    __m256i words = _mm256_packs_epi32(_mm256_cvtps_epi32(a.low), _mm256_cvtps_epi32(a.high));
    __m128i bytes = _mm_packus_epi16(_mm256_castsi256_si128(words), _mm256_extracti128_si256(words, 1));
    _mm_storeu_si128((__m128i *)to, _mm_shuffle_epi32(bytes, 0xd8));
}
