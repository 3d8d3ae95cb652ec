// An invocation fills the 2x2 pixels between four texels, each from the texels whose surface it lies on.
#version 460
#include "light/occlusion.glsl"

#include "geometry/settled.glsl"

layout(constant_id = 0) const bool ONLY_UNSETTLED = false; // an invocation then takes one pixel

READ_ARRAY(2, float, distances);
READ_ARRAY(3, uvec2, texels);
WRITE_ARRAY(4, float, occlusion);

ivec2 place_in_block(int number)
{
    return ivec2(number & 1, number >> 1);
}

float blend_texels(occlusion_texel around[4], ivec2 within, float distance)
{
    // What lies on none of them, such as a wire, is left open.
    vec2 sums = vec2(0, 1e-6);
    [[unroll]] for (int tap = 0; tap < 4; tap++) {
        vec2 offset = vec2(within - 2 * place_in_block(tap)), shares = 2.05 - abs(offset);
        sums += vec2(1 - around[tap].openness, 1) * (shares.x * shares.y * likeness(around[tap], offset, distance));
    }
    return 1 - sums.x / sums.y;
}

// Returns whether any of them is occluded.
bool load_texels(ivec2 first, out occlusion_texel around[4])
{
    bool is_open = true;
    [[unroll]] for (int tap = 0; tap < 4; tap++) {
        around[tap] = unpack_texel(texels[texel_index(first + place_in_block(tap))]);
        is_open = is_open && around[tap].openness == 1;
    }
    return !is_open;
}

void fill_pixel(uvec2 pixel)
{
    ivec2 place = ivec2(pixel) - ivec2(parameters.corner);
    occlusion_texel around[4];
    load_texels(place >> 1, around);
    occlusion[pixel_index(pixel)] = blend_texels(around, place & 1, distances[pixel_index(pixel)]);
}

void fill_block(ivec2 first)
{
    ivec2 origin = 2 * first + ivec2(parameters.corner);
    uvec2 size = uvec2(view.width, view.height);
    occlusion_texel around[4];
    vec4 openness = vec4(1);
    if (load_texels(first, around)) {
        [[unroll]] for (int own = 0; own < 4; own++) {
            uvec2 pixel = min(uvec2(origin + place_in_block(own)), size - 1);
            openness[own] = blend_texels(around, place_in_block(own), distances[pixel_index(pixel)]);
        }
    }
    [[unroll]] for (int own = 0; own < 4; own++) {
        uvec2 pixel = uvec2(origin + place_in_block(own));
        if (all(lessThan(pixel, size)))
            occlusion[pixel_index(pixel)] = openness[own];
    }
}

void main()
{
    uvec2 pixel = ONLY_UNSETTLED ? unsettled_pixel_of(parameters.unsettled) : uvec2(0);
    if (!needs_work(pixel))
        return;
    if (ONLY_UNSETTLED)
        fill_pixel(pixel);
    else
        fill_block(ivec2(gl_GlobalInvocationID.xy) - 1);
}
