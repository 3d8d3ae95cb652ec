// Steps across the depth buffer in a few slices about the direction to the viewer, and adds up the light that is
// hidden.
//
// The slices and their integral are those of Jimenez and others, "Practical Realtime Strategies for Accurate Indirect
// Occlusion", 2016. In place of a horizon, each side has a bit for each sector of equal light, as in Therrien and
// others, "Screen Space Indirect Lighting with Visibility Bitmask", 2023, so that light passes behind thin things.
//
// Directions are along the camera's right, down and forward axes, and lengths are in widths of the pixel, so the
// scene's scale plays no part.
#version 460
#include "light/occlusion.glsl"

#include "geometry/gbuffer.glsl"

READ_ARRAY(2, float, distances);
READ_ARRAY(3, uvec4, surfaces);
WRITE_ARRAY(4, uvec2, texels);

const float SECTORS = 31;
const float FADING_SHARE = 0.5; // of the radius, over which an occluder fades out
// The depth buffer does not tell how thick things are. Two points in a row are taken to be joined unless their
// distances differ by more than this for each pixel between them. A thing gets thickness for each pixel from the
// receiver, and for each pixel of its own width so far.
const float JOINING_SLOPE = 2, THICKNESS_BY_REACH = 0.5, THICKNESS_BY_WIDTH = 2;

struct receiver {
    ivec2 pixel;
    float distance, pixels_per_unit;
    float widening; // of a pixel, for each pixel width of distance
    vec2 from_center;
    vec3 to_viewer, normal, face;
    float radius;
    float dither;
};

// The light between the viewer and the angle with this cosine, for a normal with these parts across the view and along
// it. The polynomial is within 0.007 of acos(c) - c sqrt(1 - c^2).
float light_within(float cosine, vec2 normal)
{
    float squared = cosine * cosine;
    return normal.x * (PI / 2 - cosine * (2 - squared * (0.2576 + 0.1716 * squared))) + normal.y * (1 - squared);
}

// Half of a slice. Its sectors count from the viewer down to the tangent plane.
struct side {
    vec2 normal;
    float lowest, light; // the cosine of the tangent plane, and the light above it
    uint hidden;
    float last_ahead, last_sector;
    float width; // of what the last steps found
};

side begin_side(vec2 normal)
{
    float lowest = -normalize(normal).x;
    return side(normal, lowest, max(light_within(lowest, normal), 1e-4), 0, 0, SECTORS, 0);
}

float sector_at(side half_slice, float cosine)
{
    return clamp(light_within(max(cosine, half_slice.lowest), half_slice.normal) * (SECTORS / half_slice.light), 0.0,
                 SECTORS);
}

void take_step(receiver at, vec2 offset, float stride, inout side half_slice)
{
    uvec2 pixel = uvec2(clamp(at.pixel + ivec2(offset), ivec2(0), ivec2(view.width, view.height) - 1));
    offset = vec2(ivec2(pixel) - at.pixel);
    float depth = min((distances[pixel_index(pixel)] - at.distance) * at.pixels_per_unit, 1e6);
    vec3 apart = vec3(offset + (offset + at.from_center) * (depth * at.widening), depth);
    float squared = dot(apart, apart) + 1e-6, nearness = inversesqrt(squared), ahead = dot(apart, at.to_viewer);
    // Only what is clear of both planes counts, so that rounding and shading normals leave a flat surface open.
    float elevation = (min(dot(apart, at.normal), dot(apart, at.face)) - 0.1) * nearness;
    float weight =
        clamp(elevation * 20 - 0.3, 0.0, 1.0) * clamp((1 - squared * nearness / at.radius) / FADING_SHARE, 0.0, 1.0);

    float aside = length(offset), rise = ahead - half_slice.last_ahead, most_rise = JOINING_SLOPE * stride;
    half_slice.width = abs(rise) < most_rise && half_slice.last_sector < SECTORS - 1 ? half_slice.width + stride : 0;
    float thickness = THICKNESS_BY_REACH * aside + THICKNESS_BY_WIDTH * half_slice.width;
    float own = sector_at(half_slice, ahead * nearness);
    float back = sector_at(half_slice, normalize(vec2(ahead - thickness, aside + stride / 2)).x);
    float front = rise > -most_rise ? min(own, half_slice.last_sector) : own;
    back = rise < most_rise ? max(back, half_slice.last_sector) : back;
    uvec2 ends = uvec2(vec2(back + (front - back) * weight, back) + at.dither);
    half_slice.hidden |= (1u << ends.y) - 1 >> ends.x << ends.x;
    half_slice.last_ahead = ahead;
    half_slice.last_sector = own;
}

// Each 3x3 texels, which the filter averages, have nine directions and nine lengths of step.
vec2 search_noise(uvec2 texel)
{
    uvec2 cell = (texel + uvec2(view.left, view.top) / 2) % 3;
    uint number = (cell.x * 3 + cell.y * 4) % 9;
    vec2 drift = vec2((PLASTIC_WORDS * parameters.turn + (1u << 31)) >> 8) / (1 << 24);
    return vec2((number + drift.x) / 9, fract(float(number * 4) / 9 + drift.y));
}

float find_openness(receiver at, vec2 noise)
{
    vec3 first = normalize(vec3(-at.to_viewer.z, 0, at.to_viewer.x)), second = cross(first, at.to_viewer);
    float longest = min(at.radius, parameters.search_pixels);
    vec2 sums = vec2(0);
    for (uint slice = 0; slice < parameters.slices; slice++) {
        float angle = (slice + noise.x) * PI / parameters.slices, phase = fract(noise.y + slice * GOLDEN_RATIO);
        vec3 across = first * cos(angle) + second * sin(angle);
        vec2 heading = normalize(across.xy - at.from_center * (at.widening * across.z));
        vec2 normal = vec2(dot(at.normal, across), max(dot(at.normal, at.to_viewer), 0.01));
        side forwards = begin_side(normal), backwards = begin_side(vec2(-normal.x, normal.y));
        float reached = 0;
        for (uint step = 0; step < parameters.steps; step++) {
            float share = (step + phase) / parameters.steps, reach = 1 + share * share * sqrt(share) * longest;
            take_step(at, round(heading * reach), reach - reached + 1, forwards);
            take_step(at, -round(heading * reach), reach - reached + 1, backwards);
            reached = reach;
        }
        sums += vec2(bitCount(forwards.hidden), SECTORS) * forwards.light +
                vec2(bitCount(backwards.hidden), SECTORS) * backwards.light;
    }
    return 1 - sums.x / sums.y;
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
        at.radius = max(parameters.radius * at.pixels_per_unit + parameters.radius_pixels, 1e-3);
        result.slope = at.face.xy / max(-dot(at.face, ray), 1 / STEEPEST_SLOPE);
        vec2 noise = search_noise(texel);
        at.dither = 0.98 * noise.x + 0.01;
        result.openness = find_openness(at, noise);
    }
    texels[texel_index(ivec2(texel))] = pack_texel(result);
}
