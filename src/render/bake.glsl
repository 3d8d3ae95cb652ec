// What the passes that bake have in common.
#include "geometry/gbuffer.glsl"
#include "geometry/view.glsl"
#include "gpu/buffers.glsl"
#include "render/bake_layout.h"

layout(local_size_x = BAKE_GROUP_SIZE) in;

layout(binding = LIGHTS_BINDING, scalar) restrict readonly buffer Lights
{
    bake_values lights;
};

#include "light/environment.glsl"
#include "light/volume.glsl"

ADDRESSED_ARRAY(Surfels, , surfel, 16);
ADDRESSED_ARRAY(BakeNodes, , bake_node, 16);
ADDRESSED_ARRAY(BakeRays, , bake_ray, 8);
ADDRESSED_ARRAY(WordPairs, , uvec2, 8);

// They have names, as glslc may crash or hang on an assignment through a reference that has none.
Surfels surfel_array = Surfels(lights.surfels);
WordPairs glow_array = WordPairs(lights.glows);
BakeRays ray_array = BakeRays(lights.rays);
BakeNodes node_array = BakeNodes(lights.arrays[min(lights.volume, VOLUME_LIMIT - 1)].node_list);

#define surfels surfel_array.items
#define glows glow_array.items
#define rays ray_array.items
#define own_volume lights.ambient.volumes[lights.volume]
#define nodes node_array.items

const uint RECORD_PAIRS = 2 * NODE_RECORD_ROWS;
const float WIDEST_SHARING = 4; // spacings

bool has_flag(uint flag)
{
    return (lights.flags & flag) != 0;
}

bool take_item(out uint item)
{
    item = lights.first + gl_GlobalInvocationID.x;
    return item < lights.end;
}

uvec3 node_place(uvec3 counts, uint node)
{
    return uvec3(node % counts.x, node / counts.x % counts.y, node / counts.x / counts.y);
}

uint node_stride(uint axis)
{
    return axis == 0 ? 1 : own_volume.counts[0] * (axis == 1 ? 1 : own_volume.counts[1]);
}

vec3 grid_position(uint node)
{
    uvec3 counts = grid_counts(own_volume);
    return turn_back(own_volume.bounds.turn * vec2(1, -1),
                     (node_place(counts, node) - vec3(counts - 1) / 2) * own_volume.cell);
}

vec3 node_position(uint node)
{
    return grid_position(node) + nodes[node].shift;
}

bool is_dead(uint node)
{
    return (nodes[node].reach & NODE_DEAD) != 0;
}

// The side of the patch of the sphere that a ray stands for, in radians.
float ray_angle()
{
    return sqrt(4 * PI / lights.ray_count);
}

vec3 surfel_normal(uint word)
{
    return unpack_direction(word, 15);
}

// From a surfel back to where its ray began.
vec3 to_origin(uint item, vec3 position)
{
    vec3 origin = vec3(0);
    if (lights.volume != NO_INDEX)
        origin = node_position(item % lights.node_count);
    return origin - position;
}

// The light along a volume's ray, the share of it that is the sky's, and over how many spacings nodes may share it.
struct glow {
    vec4 light;
    float radius;
};

uvec2 pack_glow(glow ray)
{
    uvec2 words = pack_term(ray.light);
    return uvec2(words.x, words.y & 0xffff) |
           uvec2(0, quantize(ray.light.a, 8) << 16 | quantize(ray.radius / WIDEST_SHARING, 8) << 24);
}

glow unpack_glow(uvec2 words)
{
    return glow(vec4(unpack_term(words).rgb, dequantize(words.y >> 16, 8)),
                dequantize(words.y >> 24, 8) * WIDEST_SHARING);
}
