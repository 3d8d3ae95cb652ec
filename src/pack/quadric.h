// Sums of squared errors in position (Garland and Heckbert, 1997) and in attributes (Hoppe, 1999). Each is a function
// of the step from its own vertex, which keeps small errors precise in floats.
#pragma once

#include "base/lanes.h"

// step' A step + 2 linear' step + constant
typedef struct quadric {
    lanes rows[3], linear;
    float constant, weight;
} quadric;

// For four attributes, a lane each: weighted sums of the triangles' gradients and of their errors at the vertex.
typedef struct slopes {
    wide3 gradient;
    lanes offset;
} slopes;

// Adds the outer product of the two.
static inline void quadric_add_product(quadric *sum, lanes a, lanes b)
{
    sum->rows[0] += a[0] * b;
    sum->rows[1] += a[1] * b;
    sum->rows[2] += a[2] * b;
}

static inline void quadric_add_rows(quadric *sum, const quadric *added)
{
    sum->rows[0] += added->rows[0];
    sum->rows[1] += added->rows[1];
    sum->rows[2] += added->rows[2];
    sum->weight += added->weight;
}

static inline lanes quadric_apply(const quadric *form, lanes step)
{
    return form->rows[0] * step[0] + form->rows[1] * step[1] + form->rows[2] * step[2];
}

static inline float quadric_value(const quadric *form, lanes step)
{
    return lanes_dot(quadric_apply(form, step) + 2 * form->linear, step) + form->constant;
}

// Adds `added` to the quadric of a vertex that is `step` away from its own.
static inline void quadric_merge(quadric *sum, const quadric *added, lanes step)
{
    quadric_add_rows(sum, added);
    sum->linear += added->linear + quadric_apply(added, step);
    sum->constant += quadric_value(added, step);
}

static inline void slopes_add_gradient(slopes *sum, wide3 added)
{
    sum->gradient = (wide3){sum->gradient.x + added.x, sum->gradient.y + added.y, sum->gradient.z + added.z};
}

// What the attributes add to their quadric's value when they change by `change`.
static inline lanes slopes_value(const slopes *form, float weight, lanes step, lanes change)
{
    return change * (weight * change - 2 * (wide3_dot(form->gradient, wide3_all(step)) + form->offset));
}

// Goes with quadric_merge on the attributes' quadric, whose weight is `weight`.
static inline void slopes_merge(slopes *sum, quadric *sum_form, const slopes *added, float weight, lanes step,
                                lanes change)
{
    wide3 gradient = added->gradient;
    slopes_add_gradient(sum, gradient);
    sum->offset += added->offset + wide3_dot(gradient, wide3_all(step)) - weight * change;
    sum_form->linear -=
        (lanes){lanes_dot(gradient.x, change), lanes_dot(gradient.y, change), lanes_dot(gradient.z, change), 0};
    sum_form->constant += lanes_sum(slopes_value(added, weight, step, change));
}
