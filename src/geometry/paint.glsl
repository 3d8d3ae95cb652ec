// Reading textures, and the paint of a layer or a decal.
#ifndef MYRIAD_GEOMETRY_PAINT_GLSL
#define MYRIAD_GEOMETRY_PAINT_GLSL
#include "geometry/paint_layout.h"
#include "gpu/textures.glsl"

const uint SAMPLER_REPEATS = WRAP_REPEAT, SAMPLER_CLAMPS = WRAP_CLAMP | WRAP_CLAMP << SAMPLER_WRAP_V_SHIFT;

// A place in a texture, and how it changes from one sample to the next.
struct texture_place {
    vec2 uv, dx, dy;
};

vec4 sample_at(uint image_index, uint sampler_index, texture_place at)
{
    return sample_table(image_index, sampler_index, at.uv, at.dx, at.dy);
}

// The normal of a texel, as its lean to the right and up for each unit that it rises.
vec2 normal_lean(vec4 texel)
{
    vec2 across = texel.xy * 2 - 1;
    return across * inversesqrt(max(1 - dot(across, across), 1e-4));
}

// How far the normals' spread counts here: its texture starts at the normal map's second level.
float minification(uint normal_image, texture_place at)
{
    vec2 size = table_image_size(normal_image);
    return clamp(max(length(at.dx * size), length(at.dy * size)) - 1, 0.0, 1.0);
}

// The variance of the slopes that a texel averages (Toksvig, "Mipmapping Normal Maps", 2005).
float slope_variance(float spread)
{
    return spread * spread / max(1 - spread * spread, 0.1);
}

// Detail too fine to see roughens a surface, and would otherwise sparkle.
float widened_roughness(float roughness, float variance)
{
    float width = roughness * roughness;
    return sqrt(sqrt(min(width * width + 2 * variance, 1.0)));
}

struct paint_sample {
    vec4 color; // of the texture alone
    float metallic, roughness;
    vec2 lean;
    float variance;
    float red; // 1 without that texture
};

paint_sample sample_paint(stored_paint paint, uint sampler_index, texture_place at)
{
    vec4 color = vec4(1), finish = vec4(1);
    float red = 1, variance = 0;
    vec2 lean = vec2(0);
    if (paint.color_image != NO_INDEX)
        color = sample_at(paint.color_image, sampler_index, at);
    if (paint.finish_image != NO_INDEX)
        finish = sample_at(paint.finish_image, sampler_index, at);
    if (paint.red_image != NO_INDEX)
        red = sample_at(paint.red_image, sampler_index, at).r;
    if (paint.normal_image != NO_INDEX) {
        lean = normal_lean(sample_at(paint.normal_image, sampler_index, at));
        float share = minification(paint.normal_image, at);
        if (share > 0)
            variance = share * slope_variance(sample_at(paint.normal_image + 1, sampler_index, at).r);
    }
    return paint_sample(color, paint.metallic * finish.b, paint.roughness * finish.g, lean * paint.normal_scale,
                        variance * paint.normal_scale * paint.normal_scale, red);
}

#endif
