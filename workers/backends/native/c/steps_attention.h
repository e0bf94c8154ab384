/* Attention within one text, in float32.
 *
 * For the scores, queries lie along the lanes, so the softmax needs no sum across lanes. For the values, a head's
 * channels do, so the result is stored as it is. Either way each sum runs in one order, whatever the size of a tile.
 * The functions take a constant number of `vectors`, so that the compiler keeps a tile in registers.
 */

enum { QUERIES = FLOAT_VECTORS * LANES };

/* Some queries of one head. */
typedef struct {
    const float *queries;
    const float *keys;
    const float *values;
    float *attended;
    int count;
} QueryBlock;

/* Numbers in memory, by row and by term of a sum. */
typedef struct {
    const float *first;
    size_t row_stride;
    size_t term_stride;
} Factors;

/* sums[row][v] = the sum over all terms of the row's factor times the term's vector number v. */
INLINE void float_tile(Factors factors, const float *terms, size_t terms_stride, int count, int vectors,
                       Vec sums[FLOAT_ROWS][FLOAT_VECTORS]) {
    UNROLLED for (int row = 0; row < FLOAT_ROWS; row++)
        UNROLLED for (int v = 0; v < vectors; v++) sums[row][v] = all(0);
    const float *factor = factors.first;
    IN_PAIRS for (int term = 0; term < count; term++) {
        Vec loaded[FLOAT_VECTORS];
        UNROLLED for (int v = 0; v < vectors; v++) loaded[v] = load(terms + v * LANES);
        UNROLLED for (int row = 0; row < FLOAT_ROWS; row++) {
            Vec spread = all(factor[row * factors.row_stride]);
            UNROLLED for (int v = 0; v < vectors; v++) sums[row][v] = fused(spread, loaded[v], sums[row][v]);
        }
        factor += factors.term_stride;
        terms += terms_stride;
    }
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

/* 2^x for x <= 0. Adding 1.5 * 2^23 rounds x, and 127 more leaves the biased exponent in the low bits. */
INLINE Vec power_of_two(Vec x) {
    static const float NEAR_ZERO[] = {
        9.55404826e-03f, 5.58707340e-02f, 2.40247003e-01f, 6.93127994e-01f, 9.99999438e-01f,
    };
    Vec rounder = all(12582912.0f + 127);
    x = upper(x, all(-60));
    Vec shifted = add(x, rounder);
    Vec fraction = sub(x, sub(shifted, rounder));
    return mul(polynomial(fraction, NEAR_ZERO, 5), as_exponent(shifted));
}

/* Store each key's score for each query, and give each query's highest. The queries' scale is in the weights. */
INLINE void score_keys(const Attention *text, QueryBlock block, int vectors, Vec *highest) {
    ALIGNED float queries[MAX_HEAD * QUERIES];
    size_t stride = text->qkv_stride;
    for (int v = 0; v < vectors; v++) {
        const float *rows = block.queries + v * LANES * stride;
        for (int channel = 0; channel < text->head_width; channel += LANES)
            transpose(rows + channel, stride, queries + channel * QUERIES + v * LANES);
    }
    UNROLLED for (int v = 0; v < vectors; v++) highest[v] = all(-3e38f);
    int length = text->length;
    for (int first = 0; first < length; first += FLOAT_ROWS) {
        Factors keys = {block.keys + first * stride, stride, 1};
        /* Keys lie too far apart for the CPU to see the next ones coming. */
        UNROLLED for (int row = 0; row < FLOAT_ROWS; row++) {
            const float *next_key = keys.first + (FLOAT_ROWS + row) * stride;
            fetch_now(next_key);
            fetch_now(next_key + LANES);
        }
        Vec sums[FLOAT_ROWS][FLOAT_VECTORS];
        float_tile(keys, queries, QUERIES, text->head_width, vectors, sums);
        float *scores = text->scores + first * QUERIES;
        UNROLLED for (int row = 0; row < FLOAT_ROWS; row++) {
            if (first + row >= length) continue;
            UNROLLED for (int v = 0; v < vectors; v++) {
                store(scores + row * QUERIES + v * LANES, sums[row][v]);
                highest[v] = upper(highest[v], sums[row][v]);
            }
        }
    }
}

/* Replace the scores by the softmax's weights, and give each query's share: one over the total of its weights. */
INLINE void weigh_keys(const Attention *text, QueryBlock block, int vectors, float *shares) {
    Vec highest[FLOAT_VECTORS];
    Vec totals[FLOAT_VECTORS];
    score_keys(text, block, vectors, highest);
    UNROLLED for (int v = 0; v < vectors; v++) totals[v] = all(0);
    float *end = text->scores + text->length * QUERIES;
    for (float *scores = text->scores; scores < end; scores += QUERIES) {
        UNROLLED for (int v = 0; v < vectors; v++) {
            Vec weights = power_of_two(sub(load(scores + v * LANES), highest[v]));
            store(scores + v * LANES, weights);
            totals[v] = add(totals[v], weights);
        }
    }
    UNROLLED for (int v = 0; v < vectors; v++) store(shares + v * LANES, divide(all(1), totals[v]));
}

/* Store each query's weighted mean of the values. What spills past a narrow head, the next head overwrites. */
INLINE void mix_values(const Attention *text, QueryBlock block, const float *shares) {
    for (int channel = 0; channel < text->head_width; channel += FLOAT_VECTORS * LANES) {
        for (int first = 0; first < block.count; first += FLOAT_ROWS) {
            Factors weights = {text->scores + first, 1, QUERIES};
            Vec sums[FLOAT_ROWS][FLOAT_VECTORS];
            float_tile(weights, block.values + channel, text->qkv_stride, text->length, FLOAT_VECTORS, sums);
            UNROLLED for (int row = 0; row < FLOAT_ROWS; row++) {
                int query = first + row;
                if (query >= block.count) continue;
                float *out = block.attended + query * text->attended_stride + channel;
                Vec share = all(shares[query]);
                UNROLLED for (int v = 0; v < FLOAT_VECTORS; v++)
                    if (channel + v * LANES < text->head_width) store(out + v * LANES, mul(sums[row][v], share));
            }
        }
    }
}

static void attend(const Attention *text) {
    for (int head = 0; head < text->width; head += text->head_width) {
        QueryBlock block;
        block.keys = text->qkv + text->width + head;
        block.values = block.keys + text->width;
        for (int first = 0; first < text->queries; first += QUERIES) {
            int remaining = text->queries - first;
            block.count = remaining < QUERIES ? remaining : QUERIES;
            block.queries = text->qkv + first * text->qkv_stride + head;
            block.attended = text->attended + first * text->attended_stride + head;
            float shares[QUERIES];
            if (FLOAT_VECTORS > 1 && block.count <= LANES)
                weigh_keys(text, block, 1, shares);
            else
                weigh_keys(text, block, FLOAT_VECTORS, shares);
            mix_values(text, block, shares);
        }
    }
}
