// Encodings of colour.
#ifndef MYRIAD_BASE_COLOR_GLSL
#define MYRIAD_BASE_COLOR_GLSL

vec3 linear_to_srgb(vec3 linear)
{
    return mix(1.055 * pow(linear, vec3(1 / 2.4)) - 0.055, linear * 12.92, lessThanEqual(linear, vec3(0.0031308)));
}

vec3 srgb_to_linear(vec3 encoded)
{
    return mix(pow((encoded + 0.055) / 1.055, vec3(2.4)), encoded / 12.92, lessThanEqual(encoded, vec3(0.04045)));
}

float luminance(vec3 color)
{
    return dot(color, vec3(0.2126, 0.7152, 0.0722));
}

float brightest(vec3 color)
{
    return max(color.r, max(color.g, color.b));
}

// Four half floats. Brighter light is clipped, as infinity would spread through every filter.
uvec2 pack_radiance(vec4 color)
{
    color = clamp(color, 0.0, 65000.0);
    return uvec2(packHalf2x16(color.rg), packHalf2x16(color.ba));
}

vec4 unpack_radiance(uvec2 words)
{
    return vec4(unpackHalf2x16(words.x), unpackHalf2x16(words.y));
}

// Three mantissas of 9 bits that share an exponent of 5.
uint pack_shared_exponent(vec3 color)
{
    color = clamp(color, 0.0, 65000.0);
    int exponent = max(int(floatBitsToUint(brightest(color) * (1 + 1.0 / 1022)) >> 23) - 111, 0);
    uvec3 mantissas = uvec3(color * uintBitsToFloat(151 - exponent << 23) + 0.5);
    return mantissas.r | mantissas.g << 9 | mantissas.b << 18 | exponent << 27;
}

vec3 unpack_shared_exponent(uint word)
{
    return vec3(uvec3(word, word >> 9, word >> 18) & 511u) * uintBitsToFloat((word >> 27) + 103 << 23);
}

#endif
