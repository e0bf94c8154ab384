/* What becomes of a product's sums. */

/* GELU is max(x, 0) less a bump that ends at |x| = 4.25. The fit is within 0.00013. */
INLINE Vec gelu(Vec x) {
    static const float BUMP[] = {
        3.08092442e-05f, -4.87769239e-04f, 2.42146009e-03f,  4.29995081e-04f, -4.36521418e-02f,
        1.35629263e-01f, -5.48072160e-02f, -3.77819284e-01f, 4.96752021e-01f, 1.11318661e-04f,
    };
    Vec size = lower(absolute(x), all(4.25f));
    return sub(upper(x, all(0)), polynomial(size, BUMP, 10));
}

/* Scale one row of a tile's sums, add the bias, and store what the ending makes of that. */
INLINE void end_row(const int32_t *sums, float step, const Matrix *matrix, size_t column, Ending ending, float *out) {
    UNROLLED for (size_t offset = 0; offset < TILE_COLUMNS; offset += LANES) {
        size_t n = column + offset;
        Vec scale = mul(all(step), load(matrix->scales + n));
        Vec y = fused(load_integers(sums + offset), scale, load(matrix->bias + n));
        if (ending == GELU) y = gelu(y);
        if (ending == ADD) y = add(y, load(out + n));
        store(out + n, y);
    }
}
