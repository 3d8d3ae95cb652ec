// Lights the G-buffer, and draws the background.
#version 460
#include "light/lights.glsl"

#include "geometry/settled.glsl"
#include "render/layout.h"
#include "sky/sky.glsl"

layout(local_size_x = SCREEN_GROUP_SIDE, local_size_y = SCREEN_GROUP_SIDE) in;
layout(constant_id = 0) const uint SHOW = SHOW_FINAL;
layout(constant_id = 1) const bool HAS_COATINGS = false;
layout(constant_id = 2) const bool HAS_OCCLUSION = false;

PARAMETERS(shade_parameters);
READ_ARRAY(2, float, distances);
READ_ARRAY(3, uvec4, surfaces);
READ_ARRAY(6, uvec4, coatings);
READ_ARRAY(7, float, occlusion);
WRITE_ARRAY(8, uint64_t, radiance);

#include "render/background.glsl"

vec3 shade_surface(uvec2 pixel, float distance, vec3 ray)
{
    uint index = pixel_index(pixel);
    surface it = unpack_surface(surfaces[index]);
    it.coated = HAS_COATINGS && it.coated;
    if (it.coated)
        unpack_coating(coatings[index], it);
    lit_point point =
        prepare_point(it, position_at(vec2(pixel), distance), -ray, 0, pixel_noise(pixel, parameters.turn));
    switch (SHOW) {
    case SHOW_SHADOW:
        return srgb_to_linear(vec3(sunlit_share(point)));
    case SHOW_CASCADES:
        return cascade_color(point.position, point.noise) * mix(0.3, 1, sunlit_share(point));
    case SHOW_IRRADIANCE:
        return surrounding_diffuse(point, surroundings_of(point), 1) * lights.exposure;
    case SHOW_REFLECTIONS:
        return surrounding_reflection(point, surroundings_of(point), it.normal, it.roughness, 1) * lights.exposure;
    }
    return surface_radiance(point, pixel, HAS_OCCLUSION ? occlusion[index] : 1, sun_filter(point.position));
}

void main()
{
    uvec2 pixel = gl_GlobalInvocationID.xy;
    if (parameters.unsettled != 0)
        pixel = unsettled_pixel_of(parameters.unsettled);
    if (!needs_work(pixel))
        return;
    float distance = distances[pixel_index(pixel)];
    vec3 ray = ray_through(vec2(pixel));
    vec4 light = vec4(0);
    if (distance < NO_SURFACE)
        light = vec4(shade_surface(pixel, distance, ray), 1);
    else if (SHOW == SHOW_FINAL && parameters.draws_background != 0)
        light = background(pixel, ray);
    bool fogs_backdrop = has_fog() && parameters.draws_background != 0;
    if (SHOW == SHOW_FINAL && (light.a > 0 || fogs_backdrop)) {
        air_column air = air_before(pixel, distance);
        light.rgb = light.rgb * air.clearness + air.glow * (lights.exposure * (fogs_backdrop ? 1 : light.a));
        if (fogs_backdrop)
            light.a = 1 - (1 - light.a) * air.clearness.g;
    }
    uint64_t words = packUint2x32(pack_radiance(light));
    if (parameters.unsettled != 0)
        Unsettled(parameters.unsettled).items[unsettled_item()].radiance[view.sample_index - 1] = words;
    else
        radiance[pixel_index(pixel)] = words;
}
