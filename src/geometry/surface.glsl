// From a triangle and a pixel to the attributes there, with analytic derivatives for texture filtering
// (Schied and Dachsbacher, "Deferred Attribute Interpolation for Memory-Efficient Deferred Shading", 2015).
#include "base/color.glsl"

struct surface_point {
    visible_cluster owner;
    uvec3 corners;
    vec3 weights, weights_dx, weights_dy; // barycentric, and their change per pixel
    mat3 positions;                       // of the corners, in the mesh
    affine to_eye;
};

// The weights of a line's ends where it passes nearest the sample point, and their change per pixel.
void locate_on_line(inout surface_point point, vec3 x, vec3 y, vec3 w)
{
    vec2 from = vec2(x[0], y[0]), to = vec2(x[1], y[1]), along = unit(vec3(to * w[0] - from * w[1], 0) / SUBPIXELS).xy;
    float run = dot(to - from, along), inverse = abs(run) > 1e-30 ? 1 / run : 0;
    float share = clamp(-dot(from, along) * inverse, 0.0, 1.0);
    vec2 pace = along * (mix(w[0], w[1], share) * inverse * SUBPIXELS);
    point.weights = vec3(1 - share, share, 0);
    point.weights_dx = vec3(-pace.x, pace.x, 0);
    point.weights_dy = vec3(-pace.y, pace.y, 0);
}

surface_point locate(visible_cluster owner, uint triangle, ivec2 pixel)
{
    surface_point point;
    point.owner = owner;
    point.corners = triangle_corners(owner, triangle);
    point.to_eye = cluster_to_eye(owner);
    point.positions = corner_positions(owner, point.corners);
    // The corners as seen from the sample point, without dividing by w, which may be 0 or negative.
    vec2 sample_point = sample_position(pixel);
    vec3 x, y, w;
    [[unroll]] for (int i = 0; i < 3; i++) {
        vec4 clip = project_point(view.now, transform_point(point.to_eye, point.positions[i]));
        x[i] = clip.x - sample_point.x * clip.w;
        y[i] = clip.y - sample_point.y * clip.w;
        w[i] = clip.w;
    }
    vec3 areas = cross(x, y), areas_dx = cross(y, w), areas_dy = cross(w, x);
    float total = dot(areas, vec3(1)), inverse = abs(total) > 1e-30 ? 1 / total : 0;
    vec3 weights = areas * inverse;
    point.weights_dx = (areas_dx - weights * dot(areas_dx, vec3(1))) * (inverse * SUBPIXELS);
    point.weights_dy = (areas_dy - weights * dot(areas_dy, vec3(1))) * (inverse * SUBPIXELS);
    // Snapping can put the sample just outside the true triangle, which for a sliver is far outside in weights.
    weights = clamp(weights, 1e-8, 1.0);
    point.weights = weights / dot(weights, vec3(1));
    if ((owner.flags & (VISIBLE_POINTS | VISIBLE_LINES)) != 0)
        locate_on_line(point, x, y, w);
    return point;
}

// The word at `start + stride * vertex` for each corner. `start` counts vertex arrays of one word, from the positions.
uvec3 corner_words(surface_point point, uint start, uint stride, uint component)
{
    uint counts = point.owner.counts;
    uvec3 at = CLUSTER_TRIANGLES(counts) + start * CLUSTER_VERTICES(counts) + stride * point.corners + component;
    Words data = Words(point.owner.data);
    return uvec3(data.items[at.x], data.items[at.y], data.items[at.z]);
}

bool has_attribute(surface_point point, uint flag)
{
    return (CLUSTER_ATTRIBUTES(point.owner.counts) & flag) != 0;
}

// Each set of texture coordinates before it takes two words.
uint attribute_start(surface_point point, uint flag)
{
    return 4 + 2 * bitCount(CLUSTER_ATTRIBUTES(point.owner.counts) & (flag - 1));
}

vec4 vertex_color(surface_point point)
{
    if (!has_attribute(point, CLUSTER_HAS_COLOR))
        return vec4(1);
    uvec3 words = corner_words(point, attribute_start(point, CLUSTER_HAS_COLOR), 1, 0);
    vec4 color = vec4(0);
    [[unroll]] for (int i = 0; i < 3; i++) {
        vec4 stored = unpackUnorm4x8(words[i]);
        color += vec4(srgb_to_linear(stored.rgb), stored.a) * point.weights[i];
    }
    return color;
}
