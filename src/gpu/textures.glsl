// The texture table of gpu_textures.
#ifndef MYRIAD_GPU_TEXTURES_GLSL
#define MYRIAD_GPU_TEXTURES_GLSL
#extension GL_EXT_nonuniform_qualifier : require
#include "base/sampler.h"

layout(set = 1, binding = 0) uniform sampler table_samplers[SAMPLER_COUNT];
layout(set = 1, binding = 1) uniform texture2D table_images[];

vec4 sample_table(uint image_index, uint sampler_index, vec2 uv, vec2 uv_dx, vec2 uv_dy)
{
    return textureGrad(nonuniformEXT(sampler2D(table_images[nonuniformEXT(image_index)],
                                               table_samplers[nonuniformEXT(sampler_index)])),
                       uv, uv_dx, uv_dy);
}

vec4 sample_table_level(uint image_index, uint sampler_index, vec2 uv, float level)
{
    return textureLod(nonuniformEXT(sampler2D(table_images[nonuniformEXT(image_index)], table_samplers[sampler_index])),
                      uv, level);
}

vec2 table_image_size(uint image_index)
{
    return vec2(textureSize(nonuniformEXT(sampler2D(table_images[nonuniformEXT(image_index)], table_samplers[0])), 0));
}

#endif
