// A surface as the lights see it, and its packing in the G-buffer.
#ifndef MYRIAD_GEOMETRY_GBUFFER_GLSL
#define MYRIAD_GEOMETRY_GBUFFER_GLSL
#include "base/color.glsl"
#include "base/maths.glsl"

// Directions are in the scene's axes, on the side that is seen.
struct surface {
    vec3 color;
    vec3 normal, face; // `face` is the triangle's own
    float metallic, roughness, occlusion;
    float diffuse_transmission;
    vec3 emission; // times the exposure
    bool unlit;
    bool coated;      // otherwise the rest are those of a bare dielectric
    vec3 reflectance; // of the dielectric, head-on
    float specular;   // the same at a grazing angle
    vec3 sheen;
    float sheen_roughness;
    float coat, coat_roughness;
    vec3 coat_normal;
};

// The top two bits of the first word. A translucent surface has its diffuse transmission in the place of its metal.
const uint SURFACE_BARE = 0, SURFACE_UNLIT = 1, SURFACE_COATED = 2, SURFACE_TRANSLUCENT = 3;

surface bare_surface()
{
    return surface(vec3(1), vec3(0, 1, 0), vec3(0, 1, 0), 0, 1, 1, 0, vec3(0), false, false, vec3(0.04), 1, vec3(0), 0,
                   0, 0, vec3(0, 1, 0));
}

uint quantize(float value, uint bits)
{
    return uint(clamp(value, 0.0, 1.0) * ((1u << bits) - 1) + 0.5);
}

float dequantize(uint word, uint bits)
{
    return float(word & (1u << bits) - 1) / ((1u << bits) - 1);
}

// Square roots keep the dark shades apart.
uint pack_color(vec3 color, uint bits)
{
    color = sqrt(max(color, 0.0));
    return quantize(color.r, bits) | quantize(color.g, bits) << bits | quantize(color.b, bits) << 2 * bits;
}

vec3 unpack_color(uint word, uint bits)
{
    vec3 roots = vec3(dequantize(word, bits), dequantize(word >> bits, bits), dequantize(word >> 2 * bits, bits));
    return roots * roots;
}

// An even number of steps keeps the axes exact.
uint pack_direction(vec3 direction, uint bits)
{
    uvec2 steps = uvec2((fold_direction(direction) + 1) * ((1u << bits - 1) - 1) + 0.5);
    return steps.x | steps.y << bits;
}

vec3 unpack_direction(uint word, uint bits)
{
    return unfold_direction(vec2(uvec2(word, word >> bits) & (1u << bits) - 1) / ((1u << bits - 1) - 1) - 1);
}

uvec4 pack_surface(surface it)
{
    bool translucent = it.diffuse_transmission > 0 && it.metallic < 0.5;
    uint kind = it.unlit      ? SURFACE_UNLIT
                : it.coated   ? SURFACE_COATED
                : translucent ? SURFACE_TRANSLUCENT
                              : SURFACE_BARE;
    return uvec4(pack_color(it.color, 10) | kind << 30, pack_direction(it.normal, 13) | quantize(it.occlusion, 6) << 26,
                 pack_direction(it.face, 9) | quantize(it.roughness, 8) << 18 |
                     quantize(kind == SURFACE_TRANSLUCENT ? it.diffuse_transmission : it.metallic, 6) << 26,
                 pack_shared_exponent(it.emission));
}

vec3 unpack_normal(uvec4 words)
{
    return unpack_direction(words.y, 13);
}

surface unpack_surface(uvec4 words)
{
    surface it = bare_surface();
    it.color = unpack_color(words.x, 10);
    it.unlit = words.x >> 30 == SURFACE_UNLIT;
    it.coated = words.x >> 30 == SURFACE_COATED;
    it.coat_normal = it.normal = unpack_normal(words);
    it.occlusion = dequantize(words.y >> 26, 6);
    it.face = unpack_direction(words.z, 9);
    it.roughness = dequantize(words.z >> 18, 8);
    it.diffuse_transmission = words.x >> 30 == SURFACE_TRANSLUCENT ? dequantize(words.z >> 26, 6) : 0;
    it.metallic = dequantize(words.z >> 26, 6) - it.diffuse_transmission;
    it.emission = unpack_shared_exponent(words.w);
    return it;
}

uvec4 pack_coating(surface it)
{
    return uvec4(pack_color(it.reflectance, 8) | quantize(it.specular, 8) << 24,
                 pack_color(it.sheen, 8) | quantize(it.sheen_roughness, 8) << 24, pack_direction(it.coat_normal, 16),
                 packUnorm4x8(vec4(it.coat, it.coat_roughness, it.metallic < 0.5 ? it.diffuse_transmission : 0, 0)));
}

void unpack_coating(uvec4 words, inout surface it)
{
    it.reflectance = unpack_color(words.x, 8);
    it.specular = dequantize(words.x >> 24, 8);
    it.sheen = unpack_color(words.y, 8);
    it.sheen_roughness = dequantize(words.y >> 24, 8);
    it.coat_normal = unpack_direction(words.z, 16);
    vec4 shares = unpackUnorm4x8(words.w);
    it.coat = shares.x;
    it.coat_roughness = shares.y;
    it.diffuse_transmission = shares.z;
}

// Where what a pixel shows was in the last frame.
struct pixel_motion {
    vec2 shift;     // in pixels, from here to there, whatever the two frames' sample points
    float distance; // along that frame's view direction; NO_SURFACE for the background, negative if it was not in view
};

uvec2 pack_motion(pixel_motion motion)
{
    return uvec2(packHalf2x16(clamp(motion.shift, -6e4, 6e4)), floatBitsToUint(motion.distance));
}

pixel_motion unpack_motion(uvec2 words)
{
    return pixel_motion(unpackHalf2x16(words.x), uintBitsToFloat(words.y));
}

#endif
