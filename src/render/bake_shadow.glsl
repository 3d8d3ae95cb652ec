// Shadows on surfels. Baked light reaches a whole room, so a line of leaks along the foot of a wall would light it up.
#include "light/shadow_filter.glsl"

// The ray came through the open, so going back along it leads clear of the surfel's own surface and of other walls.
vec3 step_back(vec3 position, vec3 normal, vec3 back, float texel)
{
    float uncertainty = lights.uncertainty + lights.uncertainty_growth * length(back);
    return position +
           unit(back) * min(uncertainty / max(dot(unit(back), normal), 0.3) + 3 * texel, length(back) * 0.75);
}

float without_leaks(float visibility)
{
    return smoothstep(0.5, 1.0, visibility);
}

// Whether nothing hides a surfel from where the maps look from.
float open_to_maps(vec3 position, vec3 normal, vec3 back)
{
    mat3 axes = mat3(lights.maps.right, lights.maps.down, lights.maps.forward);
    vec2 across = abs((position * axes).xy);
    uint map = 0;
    while (map < lights.maps.count && max(across.x, across.y) > 0.49 * lights.maps.widths[min(map, BAKE_SUN_MAPS - 1)])
        map++;
    if (map == lights.maps.count)
        return 1;
    float texel = lights.maps.widths[map] / BAKE_SUN_SIDE, range = lights.maps.depth_range;
    vec3 tilt = normal * axes;
    vec3 place = step_back(position, normal, back, texel) * axes + tilt * (texel * (2.5 + 2 * max(tilt.z, -0.75)));
    return without_leaks(filter_shadow(lights.depths + map * (BAKE_SUN_SIDE * BAKE_SUN_SIDE * 4), BAKE_SUN_SIDE,
                                       vec3(place.xy / texel + BAKE_SUN_SIDE / 2, 0.5 + 2e-7 - place.z / range),
                                       tilt.xy * texel / (min(tilt.z, -0.3) * range)));
}
