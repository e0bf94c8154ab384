#ifndef POOLING_H
#define POOLING_H

#include "bert.h"

/* Make a text's vector from the last states of its tokens. */
void pool(const Model *model, const float *states, int length, float *vector);

#endif
