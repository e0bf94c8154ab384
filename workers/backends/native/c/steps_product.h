/* The product of quantised rows with a matrix, tile by tile, in vector registers. */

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
