/* From a text's states to its unit vector, or to a pair's score. */
#include "pooling.h"

#include <math.h>
#include <string.h>

#include "weights.h"

/* tanh by Lambert's continued fraction, since the last bit of the C library's differs between systems. */
static double hyperbolic_tangent(double x) {
    if (x > 10) return 1;
    if (x < -10) return -1;
    double fraction = 0;
    for (int odd = 41; odd > 1; odd -= 2) fraction = x * x / (odd + fraction);
    return x / (1 + fraction);
}

static float score_pair(const Model *model, const float *first_state) {
    PairHead head = pair_head_of(model);
    size_t width = model->shape.width;
    float pooled[MAX_WIDTH];
    memcpy(pooled, head.pooler_bias, sizeof(float) * width);
    for (size_t input = 0; input < width; input++) {
        const float *weights = head.pooler + input * width;
        for (size_t n = 0; n < width; n++) pooled[n] += first_state[input] * weights[n];
    }
    double logit = *head.classifier_bias;
    for (size_t n = 0; n < width; n++) logit += hyperbolic_tangent(pooled[n]) * head.classifier[n];
    return (float)logit;
}

static void make_unit(float *vector, int dimensions) {
    double squares = 0;
    for (int n = 0; n < dimensions; n++) squares += (double)vector[n] * vector[n];
    float scale = (float)(1 / sqrt(squares));
    for (int n = 0; n < dimensions; n++) vector[n] *= scale;
}

void pool(const Model *model, const float *states, int length, float *vector) {
    if (model->pooling == PAIR_SCORE) {
        *vector = score_pair(model, states);
        return;
    }
    int dimensions = model->dimensions;
    size_t pooled_rows = model->pooling == MEAN ? length : 1;
    memcpy(vector, states, sizeof(float) * dimensions);
    for (size_t row = 1; row < pooled_rows; row++) {
        const float *state = states + row * model->shape.width;
        for (int n = 0; n < dimensions; n++) vector[n] += state[n];
    }
    make_unit(vector, dimensions);
}
