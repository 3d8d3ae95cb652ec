// Reading the opaque picture out of focus, from levels of halving size. Define `opaque` and `blurred` first.
//
// Texels are counted from the picture's corner, so that the tiles agree on them.

uvec2 first_texel(uint level)
{
    return uvec2(view.left, view.top) >> level;
}

uvec2 level_size(uint level)
{
    return (uvec2(view.left + view.width, view.top + view.height) - 1 >> level) + 1 - first_texel(level);
}

// Level 0 is `opaque`, and the others follow each other in `blurred`.
uint level_start(uint level)
{
    uint start = 0;
    for (uint finer = 1; finer < level; finer++)
        start += level_size(finer).x * level_size(finer).y;
    return start;
}

vec4 read_texel(uint level, uint start, ivec2 texel)
{
    uvec2 size = level_size(level), place = uvec2(clamp(texel - ivec2(first_texel(level)), ivec2(0), ivec2(size) - 1));
    uint index = place.y * size.x + place.x;
    return unpack_radiance(level == 0 ? opaque[index] : blurred[start + index]);
}

// `pixel` is in the tile, and `radius` in pixels.
vec4 read_blurred(vec2 pixel, float radius)
{
    float depth = min(log2(1 + radius), BLUR_LEVELS - 0.001);
    vec4 sum = vec4(0);
    for (uint level = uint(depth); level < depth + 1; level++) {
        vec2 place = (pixel + vec2(view.left, view.top) + 0.5) / (1 << level) - 0.5, corner = floor(place);
        uint start = level_start(level);
        for (int i = 0; i < 4; i++) {
            vec2 texel = corner + vec2(i & 1, i >> 1), weights = 1 - abs(texel - place);
            sum += read_texel(level, start, ivec2(texel)) * (weights.x * weights.y * (1 - abs(level - depth)));
        }
    }
    return sum;
}
