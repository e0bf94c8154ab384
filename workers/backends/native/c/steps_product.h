/* The product of quantised rows with a matrix, tile by tile. */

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

INLINE void multiply_with(Quantised rows, int count, Matrix matrix, Ending ending, float *out, size_t stride) {
    size_t depth = matrix.depth;
    int tiles = (count + TILE_ROWS - 1) / TILE_ROWS;
    /* The next columns' weights are seldom in a near cache, so each tile asks for a share of them. */
    Ahead ahead;
    ahead.pace = (TILE_COLUMNS + tiles - 1) / tiles;
    if (ahead.pace > TILE_COLUMNS / 4) ahead.pace = TILE_COLUMNS / 4;
    for (size_t column = 0; column < (size_t)matrix.width; column += TILE_COLUMNS) {
        ahead.address = (uintptr_t)matrix.weights + (column + TILE_COLUMNS) * depth;
        for (int first = 0; first < count; first += TILE_ROWS) {
            ALIGNED int32_t sums[TILE_ROWS][TILE_COLUMNS];
            tile(rows.bytes + first * depth, &matrix, column, ahead, sums);
            ahead.address += ahead.pace * depth;
            int end = first + TILE_ROWS < count ? first + TILE_ROWS : count;
            for (int row = first; row < end; row++)
                end_row(sums[row - first], rows.steps[row], &matrix, column, ending, out + row * stride);
        }
    }
}

/* Each ending has its own copy of the loops, which then need not ask which it is. */
static void multiply(Quantised rows, int count, const Matrix *matrix, Ending ending, float *out, size_t stride) {
    switch (ending) {
    case STORE:
        multiply_with(rows, count, *matrix, STORE, out, stride);
        break;
    case GELU:
        multiply_with(rows, count, *matrix, GELU, out, stride);
        break;
    case ADD:
        multiply_with(rows, count, *matrix, ADD, out, stride);
        break;
    }
}
