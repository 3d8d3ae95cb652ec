// Searches for horizons in a few slices about the direction to the viewer, and integrates the light below them.
//
// Jimenez and others, "Practical Realtime Strategies for Accurate Indirect Occlusion", 2016. Directions are along the
// camera's right, down and forward axes, and lengths are in widths of the pixel, so the scene's scale plays no part.
#version 460
#include "light/occlusion.glsl"

#include "geometry/gbuffer.glsl"

READ_ARRAY(2, float, distances);
READ_ARRAY(3, uvec4, surfaces);
WRITE_ARRAY(4, uvec2, texels);

const float FADING_SHARE = 0.6; // of the radius, over which an occluder fades out
// The depth buffer does not tell how thick things are. What is nearer to the viewer counts as this much farther away,
// and a horizon sinks by this share at each step that finds nothing behind it.
const float FRONT_STRETCH = 1.5, SINKING = 0.1;

struct receiver {
    ivec2 pixel;
    float distance, pixels_per_unit;
    float widening; // of a pixel, for each pixel width of distance
    vec2 from_center;
    vec3 to_viewer, normal, face;
    float radius;
};

// Horizons are cosines of angles from the viewer. `lowest` is that of the tangent plane.
float raise_horizon(receiver at, vec2 offset, float lowest, float horizon)
{
    ivec2 pixel = at.pixel + ivec2(offset);
    uvec2 inside = uvec2(clamp(pixel, ivec2(0), ivec2(view.width, view.height) - 1));
    offset = vec2(ivec2(inside) - at.pixel);
    float depth = min((distances[pixel_index(inside)] - at.distance) * at.pixels_per_unit, 1e6);
    vec3 apart = vec3(offset + (offset + at.from_center) * (depth * at.widening), depth);
    float squared = dot(apart, apart) + 1e-6, nearness = inversesqrt(squared), ahead = dot(apart, at.to_viewer);
    // Only what is clear of both planes counts, so that rounding and shading normals leave a flat surface open.
    float elevation = (min(dot(apart, at.normal), dot(apart, at.face)) - 0.1) * nearness;
    float reach = sqrt(squared + max(ahead, 0.0) * ahead * (FRONT_STRETCH * FRONT_STRETCH - 1));
    float weight = clamp(elevation * 20 - 0.3, 0.0, 1.0) * clamp((1 - reach / at.radius) / FADING_SHARE, 0.0, 1.0);
    float cosine = max(ahead * nearness, lowest);
    return max(mix(lowest, cosine, weight), horizon - SINKING * max(horizon - cosine, 0.0));
}

// The light between the viewer and a horizon on each side, for a normal with these parts across the view and along it.
float light_within(vec2 horizons, vec2 normal)
{
    horizons = clamp(horizons, -1.0, 1.0);
    vec2 sines_squared = 1 - horizons * horizons, arcs = acos(horizons) - horizons * sqrt(sines_squared);
    return normal.x * (arcs.x - arcs.y) + normal.y * (sines_squared.x + sines_squared.y);
}

// Each 3x3 texels, which the filter averages, have nine directions and nine lengths of step.
vec2 search_noise(uvec2 texel)
{
    uvec2 cell = (texel + uvec2(view.left, view.top) / 2) % 3;
    uint number = (cell.x * 3 + cell.y * 4) % 9;
    vec2 drift = vec2((uvec2(3242174889u, 2447445414u) * parameters.turn + (1u << 31)) >> 8) / (1 << 24);
    return (vec2(number, number * 4 % 9) + drift) / 9;
}

float find_openness(receiver at, vec2 noise)
{
    vec3 first = normalize(vec3(-at.to_viewer.z, 0, at.to_viewer.x)), second = cross(first, at.to_viewer);
    float hidden = 0, whole = 0;
    for (uint slice = 0; slice < parameters.slices; slice++) {
        float angle = (slice + noise.x) * PI / parameters.slices, phase = fract(noise.y + slice * 0.618034);
        vec3 across = first * cos(angle) + second * sin(angle);
        vec2 heading = normalize(across.xy - at.from_center * (at.widening * across.z));
        vec2 normal = vec2(dot(at.normal, across), max(dot(at.normal, at.to_viewer), 0.01));
        vec2 lowest = vec2(-1, 1) * normalize(normal).x, horizons = lowest;
        for (uint step = 0; step < parameters.steps; step++) {
            float share = (step + phase) / parameters.steps;
            vec2 offset = round(heading * (1 + share * share * (at.radius - 1)));
            horizons =
                vec2(raise_horizon(at, offset, lowest.x, horizons.x), raise_horizon(at, -offset, lowest.y, horizons.y));
        }
        float open = light_within(lowest, normal);
        whole += open;
        hidden += horizons == lowest ? 0 : open - light_within(horizons, normal);
    }
    return 1 - hidden / whole;
}

void main()
{
    uvec2 texel = gl_GlobalInvocationID.xy, pixel = texel_pixel(texel);
    if (!needs_work(2 * texel))
        return;
    occlusion_texel result = occlusion_texel(distances[pixel_index(pixel)], vec2(0), 1);
    if (result.distance < NO_SURFACE) {
        surface it = unpack_surface(surfaces[pixel_index(pixel)]);
        mat3 axes = mat3(view.right, -view.up, view.forward);
        receiver at;
        at.pixel = ivec2(pixel);
        at.distance = result.distance;
        at.pixels_per_unit = 1 / pixel_size(result.distance);
        at.widening = view.orthographic != 0 ? 0 : 1 / view.focal_length;
        at.from_center = from_center(vec2(pixel));
        vec3 ray = vec3(at.from_center * at.widening, 1);
        at.to_viewer = -normalize(ray);
        at.normal = it.normal * axes;
        at.face = it.face * axes;
        at.radius = clamp(parameters.radius * at.pixels_per_unit, 1e-3, max(parameters.most_pixels, 1e-3));
        result.slope = at.face.xy / max(-dot(at.face, ray), 1 / STEEPEST_SLOPE);
        result.openness = find_openness(at, search_noise(texel));
    }
    texels[texel_index(ivec2(texel))] = pack_texel(result);
}
