// Draws the clouds of the picture, or the whole sky as the map that lights the scene. It is one kernel for both, as it
// is slow to compile.
#version 460
#include "sky/cloud_light.glsl"

#include "geometry/screen_layout.h"

layout(local_size_x = SKY_GROUP_SIDE, local_size_y = SKY_GROUP_SIDE) in;

PARAMETERS(cloud_parameters);
WRITE_ARRAY(2, uvec2, target); // a texel of the ambient map is two items
READ_ARRAY(3, float, distances);
UPDATE_ARRAY(4, uint, finished_blocks);

shared bool is_seen;

// A workgroup's block of the picture's map is drawn by the first sample in which some pixel would look it up.
bool block_is_due(uvec2 block, uvec2 size)
{
    uint index = block.y * ((size.x - 1) / SKY_GROUP_SIDE + 1) + block.x;
    bool was_finished = finished_blocks[index] != 0;
    bool wants_all = sky.cloud_map.reaches_scene != 0 || sky.cloud_map.kind != CLOUD_MAP_EXACT;
    if (gl_LocalInvocationIndex == 0)
        is_seen = wants_all;
    barrier();
    vec2 scale = vec2(parameters.picture_size) / size, corner = vec2(block * SKY_GROUP_SIDE);
    ivec2 first = max(ivec2((corner - CLOUD_MAP_REACH) * scale) - ivec2(parameters.tile_corner), 0);
    ivec2 end = min(ivec2((corner + SKY_GROUP_SIDE + CLOUD_MAP_REACH) * scale) + 1 - ivec2(parameters.tile_corner),
                    ivec2(parameters.tile_size));
    float farthest = 0;
    for (int y = first.y + int(gl_LocalInvocationID.y); y < end.y && !was_finished && !wants_all;
         y += int(SKY_GROUP_SIDE))
        for (int x = first.x + int(gl_LocalInvocationID.x); x < end.x; x += int(SKY_GROUP_SIDE))
            farthest = max(farthest, distances[y * parameters.tile_size.x + x]);
    if (farthest >= NO_SURFACE)
        is_seen = true;
    barrier();
    if (is_seen && gl_LocalInvocationIndex == 0)
        finished_blocks[index] = 1;
    return is_seen && !was_finished;
}

// At dusk and by night the high sky sheds more light than it shows, or the land would be black. What level water
// mirrors is the low sky, which stays as it is.
vec3 with_fill(vec3 light, vec3 ray)
{
    return light + mix(light, luminance(light) * vec3(0.75, 1, 1.55), 0.6) * sky.air.fill * smoothstep(0.1, 0.6, ray.y);
}

void main()
{
    bool is_ambient = parameters.for_ambient_map != 0;
    cloud_view map = sky.cloud_map;
    uvec2 size = is_ambient ? uvec2(AMBIENT_MAP_WIDTH, AMBIENT_MAP_HEIGHT) : uvec2(map.width, map.height);
    uvec2 texel = gl_GlobalInvocationID.xy;
    if ((!is_ambient && !block_is_due(gl_WorkGroupID.xy, size)) || any(greaterThanEqual(texel, size)))
        return;
    vec2 place = (texel + 0.5) * 2 / size - 1;
    vec3 origin = vec3(0), across = map.right * place.x - map.up * place.y, ray = normalize(map.forward + across);
    float spread = 2 * length(map.up) / size.y;
    if (is_ambient) {
        float elevation = -place.y * PI / 2;
        ray = vec3(vec2(cos(place.x * PI), sin(place.x * PI)) * cos(elevation), sin(elevation)).xzy;
        spread = 0.4 * PI / size.y;
    } else if (map.orthographic != 0) {
        origin = across;
        ray = map.forward;
        spread = 0;
    }
    cloud_layer clouds = cloud_layer(vec3(0), 0, 0);
    if ((SKY & SKY_CLOUDS) != 0)
        clouds = trace_clouds(origin, ray, spread, is_ambient ? 3 : map.step_scale);

    uint index = texel.y * size.x + texel.x;
    if (is_ambient) {
        vec3 light = with_fill(clouds.light + air_to_space(ray).glow * (1 - clouds.opacity), ray);
        target[2 * index] = floatBitsToUint(light.rg);
        target[2 * index + 1] = floatBitsToUint(vec2(light.b, 1));
    } else {
        target[index] = uvec2(pack_shared_exponent(clouds.light),
                              packHalf2x16(vec2(clouds.opacity, clouds.distance * clouds.opacity)));
    }
}
