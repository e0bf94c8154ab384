/* The parts of a model, found in its packed weights and its word table. */
#ifndef WEIGHTS_H
#define WEIGHTS_H

#include "bert.h"

typedef struct {
    Matrix qkv;
    Matrix merge;
    Norm middle_norm;
    Matrix up;
    Matrix down;
    Norm last_norm;
} Layer;

/* What a reranker has beyond the layers. */
typedef struct {
    const float *second_text; /* added to each token of a pair's second text */
    const float *pooler;
    const float *pooler_bias;
    const float *classifier;
    const float *classifier_bias;
} PairHead;

size_t packed_bytes(Shape shape, int pooling);
size_t word_bytes(const Model *model);

void read_word(const Model *model, int32_t id, float *row);
const float *position_of(const Model *model, int place);
Norm first_norm_of(const Model *model);
Layer layer_of(const Model *model, int number);
PairHead pair_head_of(const Model *model);

#endif
