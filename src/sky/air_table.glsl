// Looking up the clear air in a direction from the eye.
#include "sky/sky_values.glsl"

READ_ARRAY(AIR_TABLE_BINDING, uvec2, air_table);

// From 0 to 1 around the vertical, and from the nadir to the zenith. Rows crowd towards the horizon, which is at 0.5.
vec2 air_table_place(vec3 ray)
{
    float level = length(ray.xz), above = atan(ray.y, level) - sky.air.horizon, side = above < 0 ? -1 : 1;
    return 0.5 + 0.5 * vec2(level > 0 ? atan(ray.z, ray.x) / PI : 0,
                            side * sqrt(abs(above) / (PI / 2 - side * sky.air.horizon)));
}

// Adds the four texels around a place, which is in texels, to `sum`.
void gather_air(inout air_column sum, uint start, uvec2 size, vec2 place, float weight)
{
    place = clamp(place, vec2(0), size - vec2(0, 1));
    uvec2 corner = min(uvec2(place), size - uvec2(1, 2));
    vec2 share = place - corner;
    for (uint i = 0; i < 4; i++) {
        uvec2 offset = uvec2(i & 1, i >> 1);
        vec2 shares = mix(1 - share, share, bvec2(offset));
        uvec2 words = air_table[start + (corner.y + offset.y) * size.x + (corner.x + offset.x) % size.x];
        sum.glow += unpack_shared_exponent(words.x) * (weight * shares.x * shares.y);
        sum.clearness += unpack_shared_exponent(words.y) * (weight * shares.x * shares.y);
    }
}

// All the way to space, or to the ground, which lets nothing through.
air_column air_to_space(vec3 ray)
{
    const uvec2 size = uvec2(SKY_VIEW_WIDTH, SKY_VIEW_HEIGHT);
    air_column sum = air_column(vec3(0), vec3(0));
    gather_air(sum, 0, size, air_table_place(ray) * size - vec2(0, 0.5), 1);
    return sum;
}

air_column air_over(vec3 ray, float kilometers)
{
    const uvec2 size = uvec2(AERIAL_WIDTH, AERIAL_HEIGHT);
    float squared = clamp(kilometers / AERIAL_REACH, 0.0, 1.0) * (AERIAL_SLICES * AERIAL_SLICES);
    uint slice = min(uint(sqrt(squared)), AERIAL_SLICES - 1);
    float share = (squared - slice * slice) / (2 * slice + 1);
    vec2 place = air_table_place(ray) * size - vec2(0, 0.5);
    air_column sum = air_column(vec3(0), vec3(slice == 0 ? 1 - share : 0));
    gather_air(sum, AERIAL_START + slice * size.x * size.y, size, place, share);
    if (slice > 0)
        gather_air(sum, AERIAL_START + (slice - 1) * size.x * size.y, size, place, 1 - share);
    return sum;
}
