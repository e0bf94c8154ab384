/* The steps that take one row: normalising and quantising. */

INLINE float larger(float a, float b) { return a > b ? a : b; }

/* Halves are added to each other, in the same order on every CPU. */
INLINE float sum_of(Vec vector) {
    float x[LANES];
    store(x, vector);
    UNROLLED for (int n = 0; n < 8; n++) x[n] += x[n + 8];
    UNROLLED for (int n = 0; n < 4; n++) x[n] += x[n + 4];
    return (x[0] + x[2]) + (x[1] + x[3]);
}

INLINE float max_of(Vec vector) {
    float x[LANES];
    store(x, vector);
    UNROLLED for (int n = 0; n < 8; n++) x[n] = larger(x[n], x[n + 8]);
    UNROLLED for (int n = 0; n < 4; n++) x[n] = larger(x[n], x[n + 4]);
    return larger(larger(x[0], x[2]), larger(x[1], x[3]));
}

INLINE float mean_of(const float *row, size_t width) {
    Vec even = all(0);
    Vec odd = all(0);
    for (size_t n = 0; n < width; n += 2 * LANES) {
        even = add(even, load(row + n));
        odd = add(odd, load(row + n + LANES));
    }
    return sum_of(add(even, odd)) / (float)width;
}

INLINE float variance_of(const float *row, size_t width, Vec mean) {
    Vec even = all(0);
    Vec odd = all(0);
    for (size_t n = 0; n < width; n += 2 * LANES) {
        Vec first = sub(load(row + n), mean);
        Vec second = sub(load(row + n + LANES), mean);
        even = fused(first, first, even);
        odd = fused(second, second, odd);
    }
    return sum_of(add(even, odd)) / (float)width;
}

static void normalise(float *row, size_t width, Norm norm, float epsilon) {
    Vec mean = all(mean_of(row, width));
    float variance = variance_of(row, width, mean);
    Vec scale = all(1 / sqrtf(variance + epsilon));
    for (size_t n = 0; n < width; n += LANES) {
        Vec standard = mul(sub(load(row + n), mean), scale);
        store(row + n, fused(standard, load(norm.gain + n), load(norm.shift + n)));
    }
}

INLINE Vec balanced(const float *row, const float *balance, size_t n) {
    Vec values = load(row + n);
    return balance ? mul(values, load(balance + n)) : values;
}

/* The least step that keeps each value in a byte, and each group's norm in its bound.
 * A group is two neighbouring lanes of the eight vectors in a block. */
INLINE float step_of(const float *row, size_t width, const float *balance, Coding coding) {
    Vec high = all(0);
    Vec low = all(0);
    Vec group_squares = all(0);
    for (size_t block = 0; block < width; block += BLOCK) {
        /* Each block has its own extremes, so that it need not wait for the one before. */
        Vec block_high = all(0);
        Vec block_low = all(0);
        Vec squares = all(0);
        UNROLLED for (int n = 0; n < BLOCK; n += LANES) {
            Vec x = balanced(row, balance, block + n);
            block_high = upper(block_high, x);
            block_low = lower(block_low, x);
            squares = fused(x, x, squares);
        }
        high = upper(high, block_high);
        low = lower(low, block_low);
        group_squares = upper(group_squares, add(squares, neighbours(squares)));
    }
    Vec for_high = mul(high, all(1.0f / (float)(255 - coding.zero)));
    Vec for_low = mul(low, all(-1.0f / (float)coding.zero));
    float for_range = max_of(upper(for_high, for_low));
    float for_norm = sqrtf(max_of(group_squares)) / coding.norm;
    return larger(larger(for_range, for_norm), 1e-12f);
}

/* Write a row's bytes, and return its step. */
static float quantise(const float *row, size_t width, const float *balance, Coding coding, uint8_t *bytes) {
    float step = step_of(row, width, balance, coding);
    Vec scale = all(1 / step);
    Vec zero = all((float)coding.zero);
    for (size_t n = 0; n < width; n += 4 * LANES) {
        Vec levels[4];
        UNROLLED for (int v = 0; v < 4; v++) levels[v] = fused(balanced(row, balance, n + v * LANES), scale, zero);
        store_bytes(bytes + n, levels);
    }
    return step;
}
