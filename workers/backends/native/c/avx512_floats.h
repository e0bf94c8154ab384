/* Vec as one register, for both 512-bit kernels. */
enum { AT_ONCE = 8 };

typedef __m512 Vec;

static inline Vec all(float a) { return _mm512_set1_ps(a); }
static inline Vec load(const float *from) { return _mm512_loadu_ps(from); }
static inline Vec load_integers(const int32_t *from) { return _mm512_cvtepi32_ps(_mm512_loadu_si512(from)); }
static inline Vec add(Vec a, Vec b) { return _mm512_add_ps(a, b); }
static inline Vec sub(Vec a, Vec b) { return _mm512_sub_ps(a, b); }
static inline Vec mul(Vec a, Vec b) { return _mm512_mul_ps(a, b); }
static inline Vec divide(Vec a, Vec b) { return _mm512_div_ps(a, b); }
static inline Vec fused(Vec a, Vec b, Vec c) { return _mm512_fmadd_ps(a, b, c); }
static inline Vec upper(Vec a, Vec b) { return _mm512_max_ps(a, b); }
static inline Vec lower(Vec a, Vec b) { return _mm512_min_ps(a, b); }
static inline Vec absolute(Vec a) { return _mm512_abs_ps(a); }
static inline Vec neighbours(Vec a) { return _mm512_shuffle_ps(a, a, 0xb1); }
static inline Vec as_exponent(Vec a) { return _mm512_castsi512_ps(_mm512_slli_epi32(_mm512_castps_si512(a), 23)); }
static inline void store(float *to, Vec a) { _mm512_storeu_ps(to, a); }

static inline void store_bytes(uint8_t *to, Vec a) {
    _mm_storeu_si128((__m128i *)to, _mm512_cvtusepi32_epi8(_mm512_cvtps_epi32(upper(a, all(0)))));
}
