// Looking up the fog. The grid knows nothing of surfaces, so silhouettes get no halo.
#include "sky/fog_grid.glsl"

READ_ARRAY(FOG_BINDING, uvec2, fog_nodes);

vec4 fog_at_slice(uvec2 pixel, uint slice)
{
    uvec2 count = fog_node_count(), place = picture_place(pixel), node = place / sky.fog.cell;
    vec2 share = vec2(place - node * sky.fog.cell) / sky.fog.cell;
    node -= first_fog_node();
    uint at = (slice * count.y + node.y) * count.x + node.x;
    return mix(mix(unpack_radiance(fog_nodes[at]), unpack_radiance(fog_nodes[at + 1]), share.x),
               mix(unpack_radiance(fog_nodes[at + count.x]), unpack_radiance(fog_nodes[at + count.x + 1]), share.x),
               share.y);
}

air_column fog_before(uvec2 pixel, vec3 ray, float distance)
{
    // Far enough for any fog to hide the horizon, and near enough for the arithmetic.
    distance = clamp(distance, sky.fog.start, sky.fog.start + 1e4 / sky.fog.density);
    float place = log2((distance - sky.fog.start) / sky.fog.scale + 1) / sky.fog.growth;
    uint slice = uint(min(place, sky.fog.slices - 1));
    vec4 sum = slice > 0 ? fog_at_slice(pixel, slice - 1) : vec4(0), next = fog_at_slice(pixel, slice);
    float start = fog_slice_start(slice);
    if (slice + 1 < sky.fog.slices) {
        // Most of a thick slice's glow comes from its front.
        float share = clamp((distance - start) / (fog_slice_start(slice + 1) - start), 0.0, 1.0);
        float depth = max(next.a - sum.a, 0.01);
        sum = mix(sum, next, vec4(vec3((1 - exp(-depth * share)) / (1 - exp(-depth))), share));
    } else {
        float size = max(distance - start, 0.0) / dot(ray, view.forward);
        float depth = even_fog_depth(position_at(vec2(pixel), start).y, ray.y, size);
        sum += vec4(next.rgb * (exp(-sum.a) * (1 - exp(-depth))), depth);
    }
    return air_column(sum.rgb / lights.exposure, vec3(exp(-sum.a)));
}
