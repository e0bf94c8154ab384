/* Runs each kernel on the cases from standard input, without Python, and writes the vectors to standard output.
 * Every buffer has its exact size, so that a sanitiser sees any step past it. */
#include <stdio.h>
#include <stdlib.h>

#include "bert.h"
#include "targets.h"

#if defined(EMULATED)
int find_kernels(const Kernel *kernels[MAX_KERNELS]) {
    kernels[0] = &AMX;
    kernels[1] = &AVX512_VNNI;
    kernels[2] = &AVX_VNNI;
    kernels[3] = &AVX512;
    return 4;
}
#endif

typedef struct {
    Shape shape;
    int pooling;
    int dimensions;
    int texts;
} Header;

/* Read a length and then so many bytes. The end of the input ends the program. */
static void *take(void) {
    int32_t size;
    if (fread(&size, 4, 1, stdin) != 1) exit(0);
    void *part = malloc(size);
    if (fread(part, size, 1, stdin) != 1) exit(1);
    return part;
}

static void run(const Kernel *kernel, const Model *model, Batch batch) {
    size_t count = batch.texts * model->dimensions;
    uint8_t *scratch = malloc(scratch_bytes(model->shape));
    float *vectors = malloc(sizeof(float) * count);
    /* Whatever an earlier batch left must not matter. These bytes are NaN. */
    memset(scratch, 0xff, scratch_bytes(model->shape));
    encode(kernel, model, batch, scratch, vectors, NULL);
    fwrite(vectors, sizeof(float), count, stdout);
    free(scratch);
    free(vectors);
}

int main(void) {
    const Kernel *kernels[MAX_KERNELS];
    int count = find_kernels(kernels);
    for (int n = 0; n < count; n++) fprintf(stderr, "%s ", kernels[n]->name);
    for (;;) {
        Header *header = take();
        Model model = {header->shape, NULL, NULL, FLOAT32, header->pooling, header->dimensions};
        model.packed = take();
        model.words = take();
        Batch batch = {.texts = header->texts};
        batch.ids = take();
        batch.lengths = take();
        batch.second_lengths = take();
        /* The reference is slow, and is what the others are held against. */
        for (int n = 0; n < count; n++)
            if (kernels[n] != &REFERENCE) run(kernels[n], &model, batch);
    }
}
