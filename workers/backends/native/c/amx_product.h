/* The product of quantised rows with a matrix, in AMX's registers.
 *
 * A register holds 16 lines of 64 bytes: 16 rows of 64 inputs, or a panel's weights for 64 inputs as they are packed,
 * or 16 x 16 sums. One instruction adds the product of the first two to the third. A tile is 2 x 2 registers of sums.
 */

enum { LINES = 16, LINE_BYTES = 64, REGISTER_BYTES = LINES * LINE_BYTES, AMX_ROWS = 2 * LINES };

/* Macros, since the compilers paste these numbers into their assembly. */
#define TOP_LEFT 0
#define TOP_RIGHT 1
#define LOW_LEFT 2
#define LOW_RIGHT 3
#define TOP_BYTES 4
#define LOW_BYTES 5
#define LEFT_WEIGHTS 6
#define RIGHT_WEIGHTS 7

/* What `ldtilecfg` reads. */
typedef struct {
    uint8_t palette;
    uint8_t reserved[15];
    uint16_t line_bytes[16];
    uint8_t lines[16];
} RegisterShapes;

static const RegisterShapes FULL_SIZE = {
    .palette = 1,
    .line_bytes = {64, 64, 64, 64, 64, 64, 64, 64},
    .lines = {16, 16, 16, 16, 16, 16, 16, 16},
};

/* A tile whose sums are ready. The vector units end its rows while the matrix unit works on the next tile. */
typedef struct {
    size_t column;
    int first_row;
    int next_row;
    int end_row;
} Summed;

typedef struct {
    Quantised rows;
    Matrix matrix;
    float *out;
    size_t stride;
    int32_t (*sums)[TILE_COLUMNS];
    Summed summed;
    uintptr_t ahead; /* the next weights to ask for */
    int lines_ahead; /* how many to ask for in each round */
} Product;

INLINE void end_rows(Product *product, Ending ending, int count) {
    Summed *summed = &product->summed;
    int end = summed->next_row + count < summed->end_row ? summed->next_row + count : summed->end_row;
    for (int row = summed->next_row; row < end; row++) {
        float *out = product->out + row * product->stride;
        const int32_t *sums = product->sums[row - summed->first_row];
        end_row(sums, product->rows.steps[row], &product->matrix, summed->column, ending, out);
    }
    summed->next_row = end;
}

INLINE void ask_for_weights(Product *product, int lines) {
    for (int line = 0; line < lines; line++) {
        __builtin_prefetch((const void *)product->ahead, 0, 2);
        product->ahead += LINE_BYTES;
    }
}

/* Sum one tile, or only its top half, and meanwhile end the one before. `starts` is what each column's sums begin at. */
INLINE void sum_tile(Product *product, Ending ending, int first_row, size_t column, const int32_t *starts, int has_low) {
    size_t depth = product->matrix.depth;
    const uint8_t *top = product->rows.bytes + first_row * depth;
    const int8_t *left = product->matrix.weights + column * depth;
    int rounds = depth / LINE_BYTES;
    int rows_in_round = (AMX_ROWS + rounds - 1) / rounds;
    _tile_loadd(TOP_LEFT, starts, 0);
    _tile_loadd(TOP_RIGHT, starts + LANES, 0);
    if (has_low) {
        _tile_loadd(LOW_LEFT, starts, 0);
        _tile_loadd(LOW_RIGHT, starts + LANES, 0);
    }
    for (size_t input = 0; input < depth; input += LINE_BYTES) {
        _tile_loadd(TOP_BYTES, top + input, depth);
        _tile_loadd(LEFT_WEIGHTS, left + LANES * input, LINE_BYTES);
        _tile_dpbusd(TOP_LEFT, TOP_BYTES, LEFT_WEIGHTS);
        _tile_loadd(RIGHT_WEIGHTS, left + LANES * (depth + input), LINE_BYTES);
        _tile_dpbusd(TOP_RIGHT, TOP_BYTES, RIGHT_WEIGHTS);
        if (has_low) {
            _tile_loadd(LOW_BYTES, top + LINES * depth + input, depth);
            _tile_dpbusd(LOW_LEFT, LOW_BYTES, LEFT_WEIGHTS);
            _tile_dpbusd(LOW_RIGHT, LOW_BYTES, RIGHT_WEIGHTS);
        }
        ask_for_weights(product, product->lines_ahead);
        end_rows(product, ending, rows_in_round);
    }
    _tile_stored(TOP_LEFT, product->sums[0], sizeof product->sums[0]);
    _tile_stored(TOP_RIGHT, product->sums[0] + LANES, sizeof product->sums[0]);
    if (has_low) {
        _tile_stored(LOW_LEFT, product->sums[LINES], sizeof product->sums[0]);
        _tile_stored(LOW_RIGHT, product->sums[LINES] + LANES, sizeof product->sums[0]);
    }
}

INLINE void multiply_with(Quantised rows, int count, Matrix matrix, Ending ending, float *out, size_t stride) {
    ALIGNED int32_t sums[AMX_ROWS][TILE_COLUMNS];
    ALIGNED int32_t starts[TILE_COLUMNS];
    Product product = {.rows = rows, .matrix = matrix, .out = out, .stride = stride, .sums = sums};
    /* The next columns' weights are seldom in a near cache, so each round asks for a share of them. */
    int tiles = (count + AMX_ROWS - 1) / AMX_ROWS;
    product.lines_ahead = (TILE_COLUMNS + tiles - 1) / tiles;
    _tile_loadconfig(&FULL_SIZE);
    for (size_t column = 0; column < (size_t)matrix.width; column += TILE_COLUMNS) {
        product.ahead = (uintptr_t)matrix.weights + (column + TILE_COLUMNS) * matrix.depth;
        for (int n = 0; n < TILE_COLUMNS; n++) starts[n] = -matrix.zero * matrix.totals[column + n];
        /* GCC does not know that loading a register reads memory. */
        __asm__ volatile("" : : "r"(starts) : "memory");
        for (int first = 0; first < count; first += AMX_ROWS) {
            if (count - first > LINES)
                sum_tile(&product, ending, first, column, starts, 1);
            else
                sum_tile(&product, ending, first, column, starts, 0);
            int end = first + AMX_ROWS < count ? first + AMX_ROWS : count;
            product.summed = (Summed){.column = column, .first_row = first, .next_row = first, .end_row = end};
        }
    }
    end_rows(&product, ending, AMX_ROWS);
    /* Otherwise the system saves 8 KB of registers at each switch. */
    _tile_release();
}
