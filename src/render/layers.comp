// Shades each pixel's transparent surfaces from near to far, over the opaque picture.
#version 460
#include "light/lights.glsl"

#include "geometry/cluster.glsl"
#include "light/backdrop.glsl"
#include "post/display.glsl"
#include "render/evaluate.glsl"
#include "render/layout.h"
#include "sky/sky.glsl"

layout(local_size_x = SCREEN_GROUP_SIDE, local_size_y = SCREEN_GROUP_SIDE) in;
layout(constant_id = 0) const uint CLASS = CLASS_EXTENDED;
layout(constant_id = 1) const bool SHOWS_COUNT = false;

PARAMETERS(shade_parameters);
READ_ARRAY(3, uvec2, visibility);
READ_ARRAY(6, uint, fragment_heads);
UPDATE_ARRAY(7, listed_fragment, fragments);
READ_ARRAY(8, uvec2, opaque);
READ_ARRAY(9, uvec2, blurred);
WRITE_ARRAY(10, uvec2, radiance);

#include "render/blurred.glsl"
#include "render/sort_layers.glsl"

const float UNSEEN = 1e-4; // the share of light from which farther layers no longer count

// What the layers so far send to the eye, and what they let through: straight, past their coverage, and as glass.
struct stack {
    vec3 light;
    float uncovered;
    vec3 transmitted;
    vec2 bend;  // pixels by which glass shifts what lies behind
    float blur; // the squared roughness that it scatters with
    uint count;
};

// glTF's model: the ray bends once, and leaves after the material's thickness.
vec2 refraction(lit_point point, translucency through)
{
    vec3 exit =
        point.position + refract(-point.to_viewer, point.it.normal, 1 / max(through.ior, 1.0)) * through.thickness;
    vec2 shift = pixel_at(exit) - pixel_at(point.position);
    // A tile's margin reaches only so far.
    return shift * inversesqrt(1 + dot(shift, shift) / pow(REFRACTION_REACH * view.picture_height / 2, 2));
}

void add_layer(inout stack layers, listed_fragment fragment, uvec2 pixel, vec3 ray)
{
    surface_point place = locate(visible_list[fragment.triangle_id >> TRIANGLE_BITS],
                                 fragment.triangle_id % CLUSTER_MAX_TRIANGLES, ivec2(pixel));
    translucency through;
    surface it = evaluate_surface(place, -ray, CLASS, through);
    it.emission *= lights.exposure;
    float distance = key_distance(fragment.depth), alpha = clamp(through.alpha, 0.0, 1.0);
    lit_point point = prepare_point(it, position_at(vec2(pixel), distance), -ray, it.unlit ? 0 : through.transmission,
                                    pixel_noise(pixel, parameters.turn));
    vec3 passed = point.transmitted * exp(-through.absorption * through.thickness);
    air_column air = air_before(pixel, distance);
    // What lies behind already holds the glow of the air in front.
    vec3 light = surface_radiance(point, pixel, 1, sun_filter(point.position)) * air.clearness +
                 air.glow * (1 - passed) * lights.exposure;
    vec3 reaching = layers.uncovered + layers.transmitted;
    layers.light += reaching * alpha * light;
    layers.transmitted = layers.transmitted * (1 - alpha) + reaching * alpha * passed;
    layers.uncovered *= 1 - alpha;
    if (CLASS == CLASS_EXTENDED && brightest(passed) > 0) {
        layers.blur = max(layers.blur, it.roughness * it.roughness * clamp(2 * through.ior - 2, 0.0, 1.0));
        if (layers.bend == vec2(0) && through.thickness > 0)
            layers.bend = refraction(point, through);
    }
}

// The light that the display turns into a dim colour.
vec3 before_tone_curve(vec3 color)
{
    float wanted = max(luminance(color), 1e-6), grey = wanted;
    for (int step = 0; step < 5; step++)
        grey *= pow(wanted / tonemap(parameters.tone_curve, vec3(grey)).g, 0.6);
    return color * (grey / wanted);
}

// Glass covers its pixel, so where nothing else does it must show the background itself.
vec3 seen_through(stack layers, uvec2 pixel, vec3 ray)
{
    vec2 source = vec2(pixel) + layers.bend;
    vec4 behind = read_blurred(source, layers.blur * (REFRACTION_REACH / 2) * view.picture_height);
    if (behind.a >= 1)
        return behind.rgb;
    vec2 place = from_center(source) * 2 / vec2(view.picture_width, view.picture_height);
    vec3 distant = has_sky() || (AMBIENT & AMBIENT_ENVIRONMENT) != 0
                       ? distant_reflection(ray_through(source), sqrt(layers.blur)) * lights.exposure
                       : before_tone_curve(studio_backdrop(lights.backdrop, place));
    return behind.rgb + (1 - behind.a) * distant;
}

void main()
{
    uvec2 pixel = gl_GlobalInvocationID.xy;
    if (!needs_work(pixel))
        return;
    uint index = pixel_index(pixel), item = fragment_heads[index];
    if (item == 0) {
        radiance[index] = SHOWS_COUNT ? uvec2(0) : opaque[index];
        return;
    }
    vec3 ray = ray_through(vec2(pixel));
    uint opaque_depth = visibility[index].y;
    stack layers = stack(vec3(0), 1, vec3(0), vec2(0), 0, 0);
    for (item = sort_layers(item); item != 0 && layers.uncovered + brightest(layers.transmitted) > UNSEEN;) {
        listed_fragment fragment = fragments[item - 1];
        // Surfaces that are painted onto others have the same depth, but for the bits that settle ties.
        if ((fragment.depth | 15) < opaque_depth)
            break;
        if (!SHOWS_COUNT)
            add_layer(layers, fragment, pixel, ray);
        layers.count++;
        item = fragment.next;
    }
    vec4 result = vec4(layers.light, 1 - layers.uncovered) + layers.uncovered * unpack_radiance(opaque[index]);
    if (CLASS == CLASS_EXTENDED && brightest(layers.transmitted) > 0)
        result.rgb += layers.transmitted * seen_through(layers, pixel, ray);
    radiance[index] = pack_radiance(!SHOWS_COUNT       ? result
                                    : layers.count > 0 ? vec4(heat_color(layers.count / 8.0), 1)
                                                       : vec4(0));
}
