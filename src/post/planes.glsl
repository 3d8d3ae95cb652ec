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
    // The plain mean of the samples. The pixel's own light is dimmer where a bright sample met dark ones.
    vec3 true_light;
    // Of the samples' circles of confusion, as in thin_lens. They differ where a surface ends before another.
    float least_confusion, mean_confusion;
};

float confusion_at(thin_lens lens, float distance)
{
    return clamp(lens.at_infinity + lens.by_nearness / max(distance, 1e-30), -1.0, 1.0);
}

// Square roots keep small circles apart.
pixel_details unpack_details(uvec2 words)
{
    float root = float(int(words.y) >> 23) / 255, excess = float(words.y >> 16 & 127) / 127, least = root * abs(root);
    return pixel_details(unpack_radiance(words).rgb, least, least + 2 * excess * excess);
}

pixel_details details_at(whole_picture picture, ivec2 place)
{
    return unpack_details(PAIR_AT(moved_to(picture.light, picture.details), place));
}

void store_pixel(whole_picture picture, ivec2 place, vec4 light, pixel_details details)
{
    float least = details.least_confusion;
    uint root = int(round(sign(least) * sqrt(abs(least)) * 255));
    uint excess = uint(sqrt(clamp((details.mean_confusion - least) / 2, 0.0, 1.0)) * 127 + 0.5);
    PAIR_AT(picture.light, place) = pack_radiance(light);
    PAIR_AT(moved_to(picture.light, picture.details), place) =
        pack_radiance(vec4(details.true_light, 0)) | uvec2(0, root << 23 | excess << 16);
}

#endif
