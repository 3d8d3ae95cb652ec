#include "base/maths.h"

static dvec3 column(const myr_transform *transform, int index)
{
    return (dvec3){transform->rows[0][index], transform->rows[1][index], transform->rows[2][index]};
}

myr_transform transform_compose(dvec3 translation, const double quaternion[4], dvec3 scale)
{
    double x = quaternion[0], y = quaternion[1], z = quaternion[2], w = quaternion[3];
    return (myr_transform){{
        {(1 - 2 * (y * y + z * z)) * scale.x, 2 * (x * y - z * w) * scale.y, 2 * (x * z + y * w) * scale.z,
         translation.x},
        {2 * (x * y + z * w) * scale.x, (1 - 2 * (x * x + z * z)) * scale.y, 2 * (y * z - x * w) * scale.z,
         translation.y},
        {2 * (x * z - y * w) * scale.x, 2 * (y * z + x * w) * scale.y, (1 - 2 * (x * x + y * y)) * scale.z,
         translation.z},
    }};
}

myr_transform myr_transform_make(const double position[3], const double axis[3], double degrees, double scale)
{
    double half_angle = degrees * RADIANS_PER_DEGREE / 2;
    double quaternion[4] = {0, 0, 0, cos(half_angle)};
    dvec3_store(quaternion, dvec3_scale(dvec3_normalize(dvec3_load(axis)), sin(half_angle)));
    return transform_compose(dvec3_load(position), quaternion, (dvec3){scale, scale, scale});
}

myr_transform transform_multiply(const myr_transform *outer, const myr_transform *inner)
{
    myr_transform product;
    for (int row = 0; row < 3; row++) {
        const double *weights = outer->rows[row];
        for (int index = 0; index < 4; index++)
            product.rows[row][index] = weights[0] * inner->rows[0][index] + weights[1] * inner->rows[1][index] +
                                       weights[2] * inner->rows[2][index] + (index == 3 ? weights[3] : -0.0);
    }
    return product;
}

dvec3 transform_direction(const myr_transform *transform, dvec3 direction)
{
    return (dvec3){dvec3_dot(dvec3_load(transform->rows[0]), direction),
                   dvec3_dot(dvec3_load(transform->rows[1]), direction),
                   dvec3_dot(dvec3_load(transform->rows[2]), direction)};
}

dvec3 transform_point(const myr_transform *transform, dvec3 point)
{
    return dvec3_add(transform_direction(transform, point), column(transform, 3));
}

box transform_box(const myr_transform *transform, box bounds)
{
    if (box_is_empty(bounds))
        return bounds;
    dvec3 center = transform_point(transform, box_center(bounds));
    dvec3 size = box_size(bounds);
    double reach[3];
    for (int axis = 0; axis < 3; axis++) {
        const double *row = transform->rows[axis];
        reach[axis] = (fabs(row[0]) * size.x + fabs(row[1]) * size.y + fabs(row[2]) * size.z) / 2;
    }
    return (box){dvec3_sub(center, dvec3_load(reach)), dvec3_add(center, dvec3_load(reach))};
}

double transform_determinant(const myr_transform *transform)
{
    return dvec3_dot(column(transform, 0), dvec3_cross(column(transform, 1), column(transform, 2)));
}

// Gershgorin's bound on the largest eigenvalue of the columns' Gram matrix.
double transform_max_scale(const myr_transform *transform)
{
    double largest = 0;
    for (int i = 0; i < 3; i++) {
        double sum = 0;
        for (int j = 0; j < 3; j++)
            sum += fabs(dvec3_dot(column(transform, i), column(transform, j)));
        largest = MAX(largest, sum);
    }
    return sqrt(largest);
}

bool transform_is_finite(const myr_transform *transform)
{
    for (int index = 0; index < 4; index++)
        if (!dvec3_is_finite(column(transform, index)))
            return false;
    return true;
}
