// Averages the 3x3 texels that share a surface, and blends the result with the last frame's.
#version 460
#include "light/occlusion.glsl"

#include "geometry/gbuffer.glsl"

READ_ARRAY(2, uvec2, found);
READ_ARRAY(3, uvec2, history);
READ_ARRAY(4, uvec2, motion);
WRITE_ARRAY(5, uvec2, texels);

const float HISTORY_SHARE = 0.875;

float strengthened(float openness)
{
    return pow(max(openness, 1e-6), parameters.strength);
}

// History is held to what the neighbours have now, so an occluder that moves leaves no trail.
float with_history(uvec2 pixel, float openness, vec2 limits)
{
    pixel_motion moved = unpack_motion(motion[pixel_index(pixel)]);
    vec2 place = (vec2(pixel) + moved.shift) / 2;
    if (moved.distance <= 0 || any(lessThan(place, vec2(-0.5))) || any(greaterThan(place, vec2(texel_counts()))))
        return openness;
    vec2 sums = vec2(0);
    [[unroll]] for (int tap = 0; tap < 4; tap++) {
        ivec2 texel = ivec2(floor(place)) + ivec2(tap & 1, tap >> 1);
        occlusion_texel earlier = unpack_texel(history[texel_index(texel)]);
        vec2 offset = place - texel, shares = 1 - abs(offset);
        sums += vec2(earlier.openness, 1) * (shares.x * shares.y * likeness(earlier, 2 * offset, moved.distance));
    }
    float earlier = clamp(sums.x / max(sums.y, 1e-20), limits.x, limits.y);
    return mix(openness, earlier, HISTORY_SHARE * min(2 * sums.y, 1.0));
}

void main()
{
    ivec2 texel = ivec2(gl_GlobalInvocationID.xy);
    if (!needs_work(2 * texel))
        return;
    occlusion_texel own = unpack_texel(found[texel_index(texel)]);
    if (own.distance < NO_SURFACE) {
        vec2 sums = vec2(0), limits = vec2(own.openness);
        [[unroll]] for (int tap = 0; tap < 9; tap++) {
            ivec2 offset = ivec2(tap % 3, tap / 3) - 1;
            occlusion_texel other = unpack_texel(found[texel_index(texel + offset)]);
            sums += vec2(1 - other.openness, 1) * likeness(own, 2 * offset, other.distance);
            limits = vec2(min(limits.x, other.openness), max(limits.y, other.openness));
        }
        own.openness = strengthened(1 - sums.x / sums.y);
        limits = vec2(strengthened(limits.x), strengthened(limits.y));
        if (parameters.has_history != 0)
            own.openness = with_history(texel_pixel(texel), own.openness, limits);
    }
    texels[texel_index(texel)] = pack_texel(own);
}
