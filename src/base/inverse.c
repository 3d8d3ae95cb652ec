#include "base/inverse.h"

static dvec3 cofactor_row(const myr_transform *transform, int row)
{
    return dvec3_cross(dvec3_load(transform->rows[(row + 1) % 3]), dvec3_load(transform->rows[(row + 2) % 3]));
}

myr_transform transform_inverse(const myr_transform *transform)
{
    myr_transform inverse = {0};
    double determinant = transform_determinant(transform);
    for (int column = 0; column < 3; column++) {
        double cofactors[3];
        dvec3_store(cofactors, cofactor_row(transform, column));
        for (int row = 0; row < 3; row++) {
            inverse.rows[row][column] = cofactors[row] / determinant;
            inverse.rows[row][3] -= inverse.rows[row][column] * transform->rows[column][3];
        }
    }
    return inverse;
}

dvec3 transform_surface_normal(const myr_transform *transform, dvec3 normal)
{
    dvec3 turned = {dvec3_dot(cofactor_row(transform, 0), normal), dvec3_dot(cofactor_row(transform, 1), normal),
                    dvec3_dot(cofactor_row(transform, 2), normal)};
    return dvec3_normalize(dvec3_scale(turned, transform_determinant(transform) < 0 ? -1 : 1));
}
