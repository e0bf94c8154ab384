/* AMX's instructions in plain C, for registers of the full size. SIMDe has none of them. */
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

static uint8_t tile_registers[8][16][64];
static int tiles_are_configured;

static inline void configure_tiles(const void *shapes) {
    const uint8_t *bytes = shapes;
    if (bytes[0] != 1) abort();
    for (int tile = 0; tile < 8; tile++)
        if (bytes[16 + 2 * tile] != 64 || bytes[48 + tile] != 16) abort();
    tiles_are_configured = 1;
}

static inline void load_tile(int tile, const void *from, size_t stride) {
    if (!tiles_are_configured) abort();
    for (int line = 0; line < 16; line++) memcpy(tile_registers[tile][line], (const char *)from + line * stride, 64);
}

static inline void store_tile(int tile, void *to, size_t stride) {
    for (int line = 0; line < 16; line++) memcpy((char *)to + line * stride, tile_registers[tile][line], 64);
}

/* Each line of `weights` has four inputs for each of 16 columns. */
static inline void add_tile_product(int sums, int bytes, int weights) {
    int32_t totals[16][16];
    memcpy(totals, tile_registers[sums], sizeof totals);
    for (int row = 0; row < 16; row++)
        for (int input = 0; input < 64; input++) {
            const int8_t *line = (const int8_t *)tile_registers[weights][input / 4];
            int byte = tile_registers[bytes][row][input];
            for (int column = 0; column < 16; column++) totals[row][column] += byte * line[4 * column + input % 4];
        }
    memcpy(tile_registers[sums], totals, sizeof totals);
}

#undef _tile_loadd
#undef _tile_stored
#undef _tile_dpbusd
#define _tile_loadconfig configure_tiles
#define _tile_loadd load_tile
#define _tile_stored store_tile
#define _tile_dpbusd add_tile_product
#define _tile_release() (tiles_are_configured = 0)
