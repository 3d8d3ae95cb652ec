// A sprite on the screen, and what it gives to a pixel. Define WITH first.
//
// A pixel takes the share of its area that the sprite covers, times the texture's mean over that part. So a sprite of
// any size has the same energy wherever it lies, and needs no samples to be smooth.
#include "gpu/textures.glsl"

struct sprite {
    vec2 center, half_size; // in the picture's pixels
    vec4 color;             // light times the exposure, and the share of what is behind that it hides
    vec2 axis;              // of its width
    float distance, sharpness;
    uint image;
    float frame;
    uint filtering; // half floats: the texture's level, and the margin of a frame that is not sampled
    uint shading;   // half floats: how its brightness rises along its two sides
};

layout(buffer_reference, scalar, buffer_reference_align = 16) restrict buffer StoredSprite
{
    sprite it;
};

#define SPRITE_AT(index) StoredSprite(parameters.sprites + uint64_t(index) * SPRITE_BYTES).it

// In the tile: the first pixel, and the one past the last. All zeros if there is none.
uvec4 sprite_box(sprite it)
{
    vec2 reach = it.half_size;
    if (WITH(SPRITES_TURN))
        reach = abs(it.axis) * (reach.x + 0.5) + abs(it.axis.yx) * (reach.y + 0.5) - 0.5;
    vec4 corners = vec4(floor(it.center - reach), ceil(it.center + reach)) - vec2(view.left, view.top).xyxy;
    uvec4 box = uvec4(clamp(corners, vec4(0), vec2(view.width, view.height).xyxy));
    return all(lessThan(box.xy, box.zw)) ? box : uvec4(0);
}

uvec2 frame_grid(sprite it)
{
    return (uvec2(it.image) >> uvec2(IMAGE_COLUMNS_SHIFT, IMAGE_ROWS_SHIFT) & 63) + 1;
}

vec4 sample_frame(sprite it, uint frame, vec2 uv)
{
    vec2 filtering = unpackHalf2x16(it.filtering);
    if (WITH(SPRITES_FLIP)) {
        uvec2 grid = frame_grid(it);
        float row = floor((frame + 0.5) / grid.x);
        uv = (clamp(uv, filtering.y, 1 - filtering.y) + vec2(frame - row * grid.x, row < grid.y ? row : 0)) / grid;
    }
    vec4 texel =
        sample_table_level(it.image & NO_IMAGE, WRAP_CLAMP | WRAP_CLAMP << SAMPLER_WRAP_V_SHIFT, uv, filtering.x);
    return vec4(texel.rgb * ((it.image & IMAGE_IS_PREMULTIPLIED) != 0 ? 1 : texel.a), texel.a);
}

// The share of a pixel that it covers, and the middle of that part, from -1 to 1 across the sprite. `point` is in the
// picture's pixels, and `surface` the distance of what is there.
float sprite_coverage(sprite it, vec2 point, float surface, out vec2 place)
{
    vec2 local = point - it.center;
    if (WITH(SPRITES_TURN))
        local = vec2(dot(local, it.axis), local.y * it.axis.x - local.x * it.axis.y);
    vec2 low = max(local - 0.5, -it.half_size), high = min(local + 0.5, it.half_size), sides = max(high - low, 0.0);
    place = (low + high) / (2 * it.half_size);
    return sides.x * sides.y *
           (WITH(SPRITES_MEET_SURFACES) ? clamp((surface - it.distance) * it.sharpness, 0.0, 1.0) : 1);
}

vec4 sprite_texel(sprite it, vec2 place)
{
    if (!WITH(SPRITES_TEXTURED) || (it.image & NO_IMAGE) == NO_IMAGE)
        return vec4(1);
    vec4 texel = sample_frame(it, uint(it.frame), place / 2 + 0.5);
    if (WITH(SPRITES_FLIP) && fract(it.frame) > 0)
        texel = mix(texel, sample_frame(it, uint(it.frame) + 1, place / 2 + 0.5), fract(it.frame));
    return texel;
}

vec4 sprite_color(sprite it, vec2 place)
{
    vec4 color = it.color;
    // The level that suits a thin streak's width has lost the texture's fading ends, so they are put back.
    if (WITH(SPRITES_TURN) && WITH(SPRITES_TEXTURED) && (it.image & NO_IMAGE) != NO_IMAGE)
        color *= 1 + (0.5 - 1.5 * place.x * place.x) * clamp(2 - it.half_size.y, 0.0, 1.0) *
                         clamp((it.half_size.x - it.half_size.y - 1) / 2, 0.0, 1.0);
    if (WITH(SPRITES_SHADED))
        color.rgb *= max(1 + dot(unpackHalf2x16(it.shading), place), 0.0);
    return color;
}

#ifdef SHARES_SPRITES
// Another invocation's. The fields that this kernel does not use cost nothing.
sprite sprite_of_lane(sprite it, uint lane)
{
    return sprite(subgroupShuffle(it.center, lane), subgroupShuffle(it.half_size, lane),
                  subgroupShuffle(it.color, lane), subgroupShuffle(it.axis, lane), subgroupShuffle(it.distance, lane),
                  subgroupShuffle(it.sharpness, lane), subgroupShuffle(it.image, lane), subgroupShuffle(it.frame, lane),
                  subgroupShuffle(it.filtering, lane), subgroupShuffle(it.shading, lane));
}
#endif
