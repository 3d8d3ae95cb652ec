// Reading and writing whole pictures. Reads are clamped to the edge, so none can stray.
#ifndef MYRIAD_POST_PLANES_GLSL
#define MYRIAD_POST_PLANES_GLSL
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
#include "base/color.glsl"
#include "gpu/buffers.glsl"
#include "post/layout.h"

layout(local_size_x = POST_GROUP_WIDTH, local_size_y = POST_GROUP_HEIGHT) in;

#define VALUE_AT_ADDRESS(name, type, alignment)                                                                        \
    layout(buffer_reference, scalar, buffer_reference_align = alignment) buffer name                                   \
    {                                                                                                                  \
        type value;                                                                                                    \
    }

VALUE_AT_ADDRESS(OneWord, uint, 4);
VALUE_AT_ADDRESS(TwoWords, uvec2, 8);

ivec2 size_of(plane items)
{
    return ivec2(items.width, items.height);
}

bool holds(plane items, ivec2 place)
{
    return all(lessThan(uvec2(place), uvec2(size_of(items))));
}

uint item_index(plane items, ivec2 place)
{
    place = clamp(place, ivec2(0), size_of(items) - 1);
    return place.y * items.width + place.x;
}

// A picture has at most 2^28 pixels, so these offsets fit 32 bits.
#define WORD_AT(items, place) OneWord((items).address + item_index(items, place) * 4).value
#define PAIR_AT(items, place) TwoWords((items).address + item_index(items, place) * 8).value

plane moved_to(plane shape, uint64_t address)
{
    return plane(address, shape.width, shape.height);
}

plane halved(plane shape, uint64_t address)
{
    return plane(address, (shape.width + 1) / 2, (shape.height + 1) / 2);
}

// Of a chain of pairs.
plane next_level(plane level)
{
    return halved(level, level.address + level.width * level.height * 8);
}

vec4 light_at(plane light, ivec2 place)
{
    return unpack_radiance(PAIR_AT(light, place));
}

// Of the four texels around a place that is `fraction` past the first.
float bilinear_weight(ivec2 corner, vec2 fraction)
{
    vec2 weights = mix(1 - fraction, fraction, bvec2(corner));
    return weights.x * weights.y;
}

// Texels have their centres at halves.
vec4 bilinear_light(plane light, vec2 place)
{
    ivec2 first = ivec2(floor(place - 0.5));
    vec2 fraction = place - 0.5 - first;
    return mix(mix(light_at(light, first), light_at(light, first + ivec2(1, 0)), fraction.x),
               mix(light_at(light, first + ivec2(0, 1)), light_at(light, first + 1), fraction.x), fraction.y);
}

// Of the 4x4 texels, from (-1, -1), that make one of the next level. Unlike a box, it does not blink as things move.
float tent_weight(ivec2 offset)
{
    vec2 weights = 2 - abs(vec2(offset) - 0.5);
    return weights.x * weights.y / 16;
}

struct pixel_details {
    float distance;
    // The pixel's true light over the one that is stored, which is dimmer where a bright sample met dark ones.
    float gain;
};

uint pack_details(pixel_details it)
{
    return floatBitsToUint(max(it.distance, 1e-30)) + (1u << 10) >> 11 << 12 |
           uint(min(log2(max(it.gain, 1.0)) * 256 + 0.5, 4095.0));
}

pixel_details details_at(whole_picture picture, ivec2 place)
{
    uint word = WORD_AT(moved_to(picture.light, picture.details), place);
    return pixel_details(uintBitsToFloat(word >> 12 << 11), exp2(float(word & 4095) / 256));
}

void store_pixel(whole_picture picture, ivec2 place, vec4 light, pixel_details details)
{
    PAIR_AT(picture.light, place) = pack_radiance(light);
    WORD_AT(moved_to(picture.light, picture.details), place) = pack_details(details);
}

// These take and give colours that are multiplied by their coverage.

vec4 compress(sample_curve curve, vec4 light)
{
    float peak = brightest(light.rgb), excess = peak - curve.knee * light.a, room = curve.room * light.a;
    return excess > 0 ? vec4(light.rgb * ((curve.knee * light.a + excess * room / (excess + room)) / peak), light.a)
                      : light;
}

vec4 expand(sample_curve curve, vec4 color)
{
    float peak = brightest(color.rgb), excess = peak - curve.knee * color.a, room = curve.room * color.a;
    float left = max(room - excess, room * 1e-5 + 1e-20);
    return excess > 0 ? vec4(color.rgb * ((curve.knee * color.a + excess * room / left) / peak), color.a) : color;
}

#endif
