// The `sky`, `clouds` and `fog` views.
#version 460
#include "light/lights.glsl"

#include "sky/sky.glsl"

layout(local_size_x = SCREEN_GROUP_SIDE, local_size_y = SCREEN_GROUP_SIDE) in;
layout(constant_id = 0) const uint SHOW = SHOW_SKY;

READ_ARRAY(2, float, distances);
WRITE_ARRAY(3, uvec2, shown);

void main()
{
    uvec2 pixel = gl_GlobalInvocationID.xy;
    if (!needs_work(pixel))
        return;
    float distance = distances[pixel_index(pixel)];
    vec3 ray = ray_through(vec2(pixel)), color = vec3(0);
    bool has_clouds = (SKY & SKY_CLOUDS) != 0;
    if (SHOW == SHOW_SKY && has_sky())
        color = sky_background(pixel, ray) * lights.exposure;
    else if (SHOW == SHOW_CLOUDS && has_clouds && distance < NO_SURFACE)
        color = sun_filter(position_at(vec2(pixel), distance));
    else if (SHOW == SHOW_CLOUDS && has_clouds)
        color = clouds_before(pixel, NO_SURFACE).rgb * lights.exposure;
    else if (SHOW == SHOW_FOG && has_fog())
        color = fog_before(pixel, ray, distance).glow * lights.exposure;
    shown[pixel_index(pixel)] = pack_radiance(vec4(min(color, 1.0), 1));
}
