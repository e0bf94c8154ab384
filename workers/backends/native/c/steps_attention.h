/* Attention within one text. Its two products are exact sums of 16-bit levels, two terms at a time.
 *
 * For the scores, queries lie along the lanes, so the softmax needs no sum across lanes. For the values, a head's
 * channels do, so the result is stored as it is. The functions take a constant number of `vectors`, so that the
 * compiler keeps a tile in registers. What spills past a narrow head is overwritten or dropped.
 */

enum {
    QUERIES = ATTENTION_VECTORS * LANES,
    /* With these three, a sum of weighted values fits 32 bits. */
    WEIGHT_BITS = 12,
    VALUE_LEVELS = 2047,
    KEYS_IN_A_SUM = 256
};

/* Added to a float, 1.5 * 2^23 rounds it, and leaves that whole number in the low bits. */
static const float ROUNDER = 12582912.0f;

/* What makes levels of a text's queries, keys and values. */
typedef struct {
    float queries;
    float keys;
    float values;
} Scales;

/* Some queries of one head. */
typedef struct {
    const float *queries;
    float *attended;
    int count;
    Scales scales;
} QueryBlock;

/* Pairs in memory, by row and by term of a sum. */
typedef struct {
    const Pair *first;
    size_t row_stride;
    size_t term_stride;
} Factors;

/* sums[row][v] = the sum over all terms of the row's factor times the term's vector number v. */
INLINE void pair_tile(Factors factors, const Pair *terms, size_t terms_stride, int count, int vectors,
                      Sums sums[ATTENTION_ROWS][ATTENTION_VECTORS]) {
    UNROLLED for (int row = 0; row < ATTENTION_ROWS; row++)
        UNROLLED for (int v = 0; v < vectors; v++) sums[row][v] = no_sums();
    const Pair *factor = factors.first;
    IN_PAIRS do {
        Pairs loaded[ATTENTION_VECTORS];
        UNROLLED for (int v = 0; v < vectors; v++) loaded[v] = load_pairs(terms + v * LANES);
        UNROLLED for (int row = 0; row < ATTENTION_ROWS; row++)
            UNROLLED for (int v = 0; v < vectors; v++)
                sums[row][v] = add_pairs(sums[row][v], factor[row * factors.row_stride], loaded[v]);
        factor += factors.term_stride;
        terms += terms_stride;
    } while (--count);
}

/* Copy 16 rows of 16 floats so that rows become columns. Interleaving the halves four times does that. */
INLINE void transpose(const float *from, size_t stride, float *to) {
    Vec rows[LANES];
    UNROLLED for (int n = 0; n < LANES; n++) rows[n] = load(from + n * stride);
    UNROLLED for (int round = 0; round < 4; round++) {
        Vec mixed[LANES];
        UNROLLED for (int n = 0; n < LANES / 2; n++) {
            mixed[2 * n] = interleave_low(rows[n], rows[n + LANES / 2]);
            mixed[2 * n + 1] = interleave_high(rows[n], rows[n + LANES / 2]);
        }
        UNROLLED for (int n = 0; n < LANES; n++) rows[n] = mixed[n];
    }
    UNROLLED for (int n = 0; n < LANES; n++) store(to + n * QUERIES, rows[n]);
}

INLINE void store_levels(Pair *to, const float *first, const float *second, float scale) {
    store_pairs(to, fused(load(first), all(scale), all(ROUNDER)), fused(load(second), all(scale), all(ROUNDER)));
}

/* The scale that gives the largest of a text's queries, keys or values so many levels. */
INLINE float scale_of(const Attention *text, const float *first, float levels) {
    Vec largest[4];
    UNROLLED for (int v = 0; v < 4; v++) largest[v] = all(1e-12f);
    for (int token = 0; token < text->length; token++) {
        const float *row = first + token * text->qkv_stride;
        for (int n = 0; n < text->width; n += 4 * LANES)
            UNROLLED for (int v = 0; v < 4; v++) largest[v] = upper(largest[v], absolute(load(row + n + v * LANES)));
    }
    return levels / max_of(upper(upper(largest[0], largest[1]), upper(largest[2], largest[3])));
}

/* A pair of keys' levels is a channel in each half of the head. A pair of values' is one channel of two tokens. */
INLINE void quantise_head(const Attention *text, int head, Scales scales) {
    int half = text->head_width / 2;
    for (int token = 0; token < text->length; token++) {
        const float *key = text->qkv + token * text->qkv_stride + text->width + head;
        for (int channel = 0; channel < half; channel += LANES)
            store_levels(text->keys + token * half + channel, key + channel, key + half + channel, scales.keys);
    }
    for (int token = 0; token < text->length; token += 2) {
        const float *value = text->qkv + token * text->qkv_stride + 2 * text->width + head;
        /* The partner of a last odd token gets no weight. */
        const float *partner = token + 1 < text->length ? value + text->qkv_stride : value;
        for (int channel = 0; channel < text->head_width; channel += LANES)
            store_levels(text->values + token * half + channel, value + channel, partner + channel, scales.values);
    }
}

/* Store each key's score for each query, in levels, and give each query's highest. */
INLINE void score_keys(const Attention *text, QueryBlock block, int vectors, Vec *highest) {
    ALIGNED float queries[MAX_HEAD * QUERIES];
    ALIGNED Pair levels[MAX_HEAD / 2 * QUERIES];
    int half = text->head_width / 2;
    for (int v = 0; v < vectors; v++) {
        const float *rows = block.queries + v * LANES * text->qkv_stride;
        for (int channel = 0; channel < text->head_width; channel += LANES)
            transpose(rows + channel, text->qkv_stride, queries + channel * QUERIES + v * LANES);
        for (int n = v * LANES; n < half * QUERIES; n += QUERIES)
            store_levels(levels + n, queries + n, queries + half * QUERIES + n, block.scales.queries);
    }
    UNROLLED for (int v = 0; v < vectors; v++) highest[v] = all(-3e38f);
    int length = text->length;
    for (int first = 0; first < length; first += ATTENTION_ROWS) {
        Factors keys = {text->keys + first * half, half, 1};
        Sums sums[ATTENTION_ROWS][ATTENTION_VECTORS];
        pair_tile(keys, levels, QUERIES, half, vectors, sums);
        float *scores = text->scores + first * QUERIES;
        UNROLLED for (int row = 0; row < ATTENTION_ROWS; row++) {
            if (first + row >= length) continue;
            UNROLLED for (int v = 0; v < vectors; v++) {
                Vec score = as_floats(sums[row][v]);
                store(scores + row * QUERIES + v * LANES, score);
                highest[v] = upper(highest[v], score);
            }
        }
    }
}

/* 2^(x + WEIGHT_BITS) for x <= 0, plus the rounder, and the total grows by it. The fit is within 0.0001. */
INLINE Vec weight_of(Vec x, Vec *total) {
    static const float NEAR_ZERO[] = {5.51716e-02f, 2.426111e-01f, 6.932610e-01f, 9.999281e-01f};
    /* 127 is the bias of a float's exponent. */
    Vec rounder = all(ROUNDER + 127 + WEIGHT_BITS);
    x = upper(x, all(-60));
    Vec shifted = add(x, rounder);
    Vec rest = polynomial(sub(x, sub(shifted, rounder)), NEAR_ZERO, 4);
    Vec power = as_exponent(shifted);
    *total = fused(rest, power, *total);
    return fused(rest, power, all(ROUNDER));
}

/* Store the softmax's weights, and give each query's share: what makes a mean of its sum of weighted levels.
 * The softmax's own scale is in the model's weights. */
INLINE void weigh_keys(const Attention *text, QueryBlock block, int vectors, float *shares) {
    Vec highest[ATTENTION_VECTORS];
    Vec totals[ATTENTION_VECTORS];
    score_keys(text, block, vectors, highest);
    Vec step = all(1 / block.scales.queries / block.scales.keys);
    UNROLLED for (int v = 0; v < vectors; v++) totals[v] = all(0);
    int length = text->length;
    for (int key = 0; key < length; key += 2) {
        UNROLLED for (int v = 0; v < vectors; v++) {
            const float *scores = text->scores + key * QUERIES + v * LANES;
            Vec first = weight_of(mul(sub(load(scores), highest[v]), step), &totals[v]);
            Vec second = all(ROUNDER);
            if (key + 1 < length) second = weight_of(mul(sub(load(scores + QUERIES), highest[v]), step), &totals[v]);
            store_pairs(text->weights + key / 2 * QUERIES + v * LANES, first, second);
        }
    }
    UNROLLED for (int v = 0; v < vectors; v++) store(shares + v * LANES, divide(all(1 / block.scales.values), totals[v]));
}

/* Add some keys' part of each query's weighted mean of the values. */
INLINE void mix_values(const Attention *text, QueryBlock block, const float *shares, int first_key) {
    int remaining = text->length - first_key;
    int pairs = remaining < KEYS_IN_A_SUM ? (remaining + 1) / 2 : KEYS_IN_A_SUM / 2;
    for (int channel = 0; channel < text->head_width; channel += ATTENTION_VECTORS * LANES) {
        const Pair *values = text->values + first_key / 2 * text->head_width + channel;
        for (int first = 0; first < block.count; first += ATTENTION_ROWS) {
            Factors weights = {text->weights + first_key / 2 * QUERIES + first, 1, QUERIES};
            Sums sums[ATTENTION_ROWS][ATTENTION_VECTORS];
            pair_tile(weights, values, text->head_width, pairs, ATTENTION_VECTORS, sums);
            UNROLLED for (int row = 0; row < ATTENTION_ROWS; row++) {
                int query = first + row;
                if (query >= block.count) continue;
                UNROLLED for (int v = 0; v < ATTENTION_VECTORS; v++) {
                    if (channel + v * LANES >= text->head_width) continue;
                    float *out = block.attended + query * text->attended_stride + channel + v * LANES;
                    store(out, fused(as_floats(sums[row][v]), all(shares[query]), first_key ? load(out) : all(0)));
                }
            }
        }
    }
}

static void attend(const Attention *text) {
    /* With so many levels, a score fits 32 bits. */
    float levels = floorf(sqrtf(2e9f / (float)text->head_width));
    QueryBlock block;
    block.scales.queries = scale_of(text, text->qkv, levels);
    block.scales.keys = scale_of(text, text->qkv + text->width, levels);
    block.scales.values = scale_of(text, text->qkv + 2 * text->width, VALUE_LEVELS);
    for (int head = 0; head < text->width; head += text->head_width) {
        quantise_head(text, head, block.scales);
        for (int first = 0; first < text->queries; first += QUERIES) {
            int remaining = text->queries - first;
            block.count = remaining < QUERIES ? remaining : QUERIES;
            block.queries = text->qkv + first * text->qkv_stride + head;
            block.attended = text->attended + first * text->attended_stride + head;
            float shares[QUERIES];
            if (ATTENTION_VECTORS > 1 && block.count <= LANES)
                weigh_keys(text, block, 1, shares);
            else
                weigh_keys(text, block, ATTENTION_VECTORS, shares);
            for (int key = 0; key < text->length; key += KEYS_IN_A_SUM) mix_values(text, block, shares, key);
        }
    }
}
