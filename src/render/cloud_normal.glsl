// The normal of a point that has none, from the depths around its pixel. Needs screen.glsl and `visibility`.

// Where the surface is at `step` pixels from `pixel`, which lies at `here`. Across an edge it is `here` itself.
vec3 nearby_on_surface(ivec2 pixel, ivec2 step, float distance, vec3 here)
{
    const float STEEPEST = 6;
    ivec2 other = clamp(pixel + step, ivec2(0), ivec2(view.width, view.height) - 1);
    uint key = visibility[pixel_index(uvec2(other))].y;
    float there = key == 0 ? NO_SURFACE : key_distance(key);
    bool is_joined = abs(there - distance) < STEEPEST * length(vec2(step)) * pixel_size(distance);
    return is_joined ? position_at(vec2(other), there) : here;
}

// The steps span a few discs, whose bulges would otherwise show.
vec3 cloud_normal(visible_cluster owner, ivec2 pixel, float distance, vec3 to_viewer)
{
    int reach = int(clamp(3 * owner.point_radius / pixel_size(distance), 3, CLOUD_NORMAL_REACH));
    vec3 here = position_at(vec2(pixel), distance), sum = vec3(0), last = vec3(0);
    // Each turn of 45 degrees gives a tangent, and each two in a row a normal.
    for (int turn = 0; turn < 4; turn++) {
        ivec2 step = reach * ivec2(turn == 2 ? 0 : turn == 3 ? -1 : 1, turn == 0 ? 0 : 1);
        vec3 tangent = nearby_on_surface(pixel, step, distance, here) - nearby_on_surface(pixel, -step, distance, here);
        tangent /= pixel_size(distance);
        sum += cross(tangent, last);
        last = tangent;
    }
    return dot(sum, to_viewer) > 1e-3 ? normalize(sum) : to_viewer;
}
