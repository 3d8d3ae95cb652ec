// An invocation fills the 2x2 pixels between four texels, each from the texels whose surface it lies on.
#version 460
#include "light/occlusion.glsl"

READ_ARRAY(2, float, distances);
READ_ARRAY(3, uvec2, texels);
WRITE_ARRAY(4, float, occlusion);

void main()
{
    if (is_spoiled())
        return;
    ivec2 first = ivec2(gl_GlobalInvocationID.xy) - 1;
    occlusion_texel around[4];
    [[unroll]] for (int tap = 0; tap < 4; tap++)
        around[tap] = unpack_texel(texels[texel_index(first + ivec2(tap & 1, tap >> 1))]);
    [[unroll]] for (int own = 0; own < 4; own++) {
        ivec2 within = ivec2(own & 1, own >> 1);
        uvec2 pixel = uvec2(2 * first + within) + parameters.corner;
        if (pixel.x >= view.width || pixel.y >= view.height)
            continue;
        float distance = distances[pixel_index(pixel)];
        // What lies on none of them, such as a wire, is left open.
        vec2 sums = vec2(0, 1e-6);
        [[unroll]] for (int tap = 0; tap < 4; tap++) {
            vec2 offset = vec2(within - 2 * ivec2(tap & 1, tap >> 1)), shares = 2.05 - abs(offset);
            sums += vec2(1 - around[tap].openness, 1) * (shares.x * shares.y * likeness(around[tap], offset, distance));
        }
        float openness = 1 - sums.x / sums.y;
        occlusion[pixel_index(pixel)] =
            parameters.strength == 1 ? openness : pow(max(openness, 1e-6), parameters.strength);
    }
}
