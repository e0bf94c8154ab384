/* BERT's forward pass with int8 products. Every kernel does the same arithmetic, and gives the same bits. */
#ifndef BERT_H
#define BERT_H

#include "kernel.h"

enum { MAX_WIDTH = 4096, MAX_INNER = 16384, MAX_LAYERS = 64, MAX_POSITIONS = 8192 };

typedef struct {
    int width;
    int inner;
    int heads;
    int layers;
    int positions;
    float epsilon;
} Shape;

typedef enum { FLOAT16 = 2, BFLOAT16, FLOAT32 } WordFormat;
typedef enum { MEAN, FIRST_TOKEN, PAIR_SCORE } Pooling;

typedef struct {
    Shape shape;
    const uint8_t *packed; /* the weights, as packing.py lays them out */
    const uint8_t *words;  /* the word table, in the model's own file */
    int word_format;
    int pooling;
    int dimensions; /* the numbers in a text's vector */
} Model;

/* Texts end to end, without padding. */
typedef struct {
    const int32_t *ids;
    const int32_t *lengths;
    const int32_t *second_lengths; /* of each pair's second text; read only for PAIR_SCORE */
    size_t texts;
} Batch;

int is_supported(Shape shape);
size_t scratch_bytes(Shape shape);

/* Write a vector for each text. `peaks`, if given, takes the largest value of each channel after each norm. */
void encode(const Kernel *kernel, const Model *model, Batch batch, uint8_t *scratch, float *vectors, float *peaks);

#endif
