// Sums of squared errors in position (Garland and Heckbert, 1997) and in attributes (Hoppe, 1999). Each is a function
// of the step from its own vertex, which keeps small errors precise in floats.
#pragma once

#include "base/wide.h"

// step' A step + 2 linear' step + constant, with a symmetric A.
typedef struct quadric {
    lanes diagonal; // xx, yy, zz, and then the weight of the whole
    lanes mixed;    // xy, yz, zx
    lanes linear;   // and then the constant
} quadric;

// For four attributes, a lane each: weighted sums of the triangles' gradients and of their errors at the vertex.
typedef struct slopes {
    lanes gradient[3], offset;
} slopes;

static inline float quadric_weight(const quadric *form)
{
    return form->diagonal[3];
}

static inline void quadric_add_matrix(quadric *sum, lanes diagonal, lanes mixed)
{
    sum->diagonal += diagonal;
    sum->mixed += mixed;
}

static inline lanes quadric_apply(const quadric *form, lanes step)
{
    return form->diagonal * step + form->mixed * lanes_turn(step) + lanes_turn(lanes_turn(form->mixed * step));
}

static inline float quadric_value(const quadric *form, lanes step)
{
    return lanes_dot(form->diagonal * step + 2 * (form->mixed * lanes_turn(step) + form->linear), step) +
           form->linear[3];
}

ALWAYS_INLINE wide quadric_values(const quadric *form, wide3 steps)
{
    wide3 diagonal = wide3_all(form->diagonal), mixed = wide3_all(form->mixed), linear = wide3_all(form->linear);
    wide3 own = {diagonal.x * steps.x, diagonal.y * steps.y, diagonal.z * steps.z};
    wide3 twice = wide3_add((wide3){mixed.x * steps.y, mixed.y * steps.z, mixed.z * steps.x}, linear);
    return wide3_dot(own, steps) + 2 * wide3_dot(twice, steps) + wide_all(form->linear[3]);
}

// Adds `added` to the quadric of a vertex that is `step` away from its own.
static inline void quadric_merge(quadric *sum, const quadric *added, lanes step)
{
    lanes linear = added->linear + quadric_apply(added, step);
    linear[3] = quadric_value(added, step);
    quadric_add_matrix(sum, added->diagonal, added->mixed);
    sum->linear += linear;
}

static inline void slopes_add_gradient(slopes *sum, const lanes added[3])
{
    for (int axis = 0; axis < 3; axis++)
        sum->gradient[axis] += added[axis];
}

static inline lanes slopes_at(const slopes *form, lanes step)
{
    return form->gradient[0] * step[0] + form->gradient[1] * step[1] + form->gradient[2] * step[2] + form->offset;
}

// What the attributes add to their quadric's value when they change by `change`.
static inline lanes slopes_value(const slopes *form, float weight, lanes step, lanes change)
{
    return change * (weight * change - 2 * slopes_at(form, step));
}

// The same for one of the attributes.
ALWAYS_INLINE wide slopes_values(const slopes *form, int attribute, float weight, wide3 steps, wide changes)
{
    const lanes *rows = form->gradient;
    wide3 gradient = {wide_all(rows[0][attribute]), wide_all(rows[1][attribute]), wide_all(rows[2][attribute])};
    return changes *
           (wide_all(weight) * changes - 2 * (wide3_dot(gradient, steps) + wide_all(form->offset[attribute])));
}

// Goes with quadric_merge on the attributes' quadric, whose weight is `weight`.
static inline void slopes_merge(slopes *sum, quadric *sum_form, const slopes *added, float weight, lanes step,
                                lanes change)
{
    const lanes *gradient = added->gradient;
    slopes_add_gradient(sum, gradient);
    sum->offset += slopes_at(added, step) - weight * change;
    sum_form->linear -= lanes_sums(gradient[0] * change, gradient[1] * change, gradient[2] * change,
                                   -slopes_value(added, weight, step, change));
}
