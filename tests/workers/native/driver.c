/* Runs each kernel on the cases from standard input, without Python, and writes the vectors to standard output.
 * Every buffer has its exact size, so that a sanitiser sees any step past it. */
#include <stdio.h>
#include <stdlib.h>

#include "targets.h"

#if defined(EMULATED)
const Kernel *kernel_at(int place) {
    const Kernel *all[] = {&AVX512_VNNI, &AVX_VNNI, &AVX512, NULL};
    return all[place];
}
#endif

static void *take(size_t *size) {
    int32_t bytes;
    if (fread(&bytes, 4, 1, stdin) != 1) exit(0);
    void *part = malloc(*size = (size_t)bytes);
    if (fread(part, 1, *size, stdin) != *size) exit(1);
    return part;
}

int main(void) {
    for (int n = 0; kernel_at(n); n++) fprintf(stderr, "%s ", kernel_at(n)->name);
    for (;;) {
        size_t size, texts;
        Shape *shape = take(&size);
        uint8_t *packed = take(&size), *words = take(&size);
        int32_t *ids = take(&size), *lengths = take(&texts);
        Model model = {*shape, packed, words, 4, 0, shape->width};
        for (int n = 0; kernel_at(n); n++) {
            uint8_t *scratch = calloc(scratch_bytes(*shape), 1);
            float *vectors = malloc(texts * (size_t)shape->width);
            encode(kernel_at(n), &model, ids, lengths, texts / 4, scratch, vectors, NULL);
            fwrite(vectors, texts, (size_t)shape->width, stdout);
            free(scratch), free(vectors);
        }
        free(shape), free(packed), free(words), free(ids), free(lengths);
    }
}
