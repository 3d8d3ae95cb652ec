// Looking up the picture's clouds.
READ_ARRAY(CLOUD_MAP_BINDING, uvec2, cloud_map);

// Catmull and Rom's cubic, which keeps the edges of clouds crisp and round.
float cubic_weight(float offset)
{
    float x = abs(offset);
    return x < 1 ? 1 + x * x * (1.5 * x - 2.5) : 2 + x * (x * (2.5 - 0.5 * x) - 4);
}

// From 0 to 1.
vec2 place_in_cloud_map(uvec2 pixel)
{
    if (sky.cloud_map.kind == CLOUD_MAP_EXACT)
        return (picture_place(pixel) + 0.5) / vec2(view.picture_width, view.picture_height);
    vec3 ray = position_at(vec2(pixel) - view.jitter, 1), right = sky.cloud_map.right, up = sky.cloud_map.up;
    ray += sky.cloud_map.slide * max(ray.y, 0.0);
    vec2 across = vec2(dot(ray, right) / dot(right, right), -dot(ray, up) / dot(up, up));
    return 0.5 + 0.5 * across / dot(ray, sky.cloud_map.forward);
}

// The light that clouds nearer than `kilometers` add, and their opacity.
vec4 clouds_before(uvec2 pixel, float kilometers)
{
    ivec2 size = ivec2(sky.cloud_map.width, sky.cloud_map.height);
    vec2 place = place_in_cloud_map(pixel) * size - 0.5;
    ivec2 corner = ivec2(floor(place)) - 1;
    vec4 sum = vec4(0);
    float distances = 0;
    for (int row = corner.y; row < corner.y + 4; row++) {
        int start = clamp(row, 0, size.y - 1) * size.x;
        float row_weight = cubic_weight(row - place.y);
        [[unroll]] for (int i = 0; i < 4; i++) {
            uvec2 words = cloud_map[start + clamp(corner.x + i, 0, size.x - 1)];
            float weight = row_weight * cubic_weight(corner.x + i - place.x);
            vec2 cover = unpackHalf2x16(words.y) * weight;
            sum += vec4(unpack_shared_exponent(words.x) * weight, cover.x);
            distances += cover.y;
        }
    }
    if (sum.a < 1e-4)
        return vec4(0);
    // Rounding must not let the sun through.
    sum = vec4(max(sum.rgb, 0.0), min(sum.a * 1.002, 1.0));
    return sum * smoothstep(0.8, 1.2, min(kilometers / max(distances / sum.a, 1e-3), 2.0));
}
