// Draws the clouds of the picture, or the whole sky as the map that lights the scene. It is one kernel for both, as it
// is slow to compile.
#version 460
#include "sky/cloud_light.glsl"

layout(local_size_x = SKY_GROUP_SIDE, local_size_y = SKY_GROUP_SIDE) in;

PARAMETERS(cloud_parameters);
WRITE_ARRAY(2, uvec2, target); // a texel of the ambient map is two items

void main()
{
    bool is_ambient = parameters.for_ambient_map != 0;
    cloud_view map = sky.cloud_map;
    uvec2 size = is_ambient ? uvec2(AMBIENT_MAP_WIDTH, AMBIENT_MAP_HEIGHT) : uvec2(map.width, map.height);
    uvec2 texel = gl_GlobalInvocationID.xy;
    if (any(greaterThanEqual(texel, size)))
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
        clouds = trace_clouds(origin, ray, spread, is_ambient ? 3 : sky.clouds.step_scale);

    uint index = texel.y * size.x + texel.x;
    if (is_ambient) {
        vec3 light = clouds.light + air_to_space(ray).glow * (1 - clouds.opacity);
        target[2 * index] = floatBitsToUint(light.rg);
        target[2 * index + 1] = floatBitsToUint(vec2(light.b, 1));
    } else {
        target[index] = uvec2(pack_shared_exponent(clouds.light),
                              packHalf2x16(vec2(clouds.opacity, clouds.distance * clouds.opacity)));
    }
}
