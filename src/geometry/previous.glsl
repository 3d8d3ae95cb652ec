// Where a point of a surface was in the last frame, relative to this frame's eye.
vec3 previous_position(surface_point point)
{
    return transform_point(point.to_eye, point.positions * point.weights);
}
