#version 460
#include "geometry/screen.glsl"
#include "gpu/textures.glsl"

#include "particles/state.glsl"

READ_ARRAY(3, float, distances);

layout(location = 0) in vec2 uv;
layout(location = 1) flat in vec4 color_and_distance;
layout(location = 0) out vec4 light;

void main()
{
    vec4 texel = vec4(1);
    if (WITH(SPRITES_TEXTURED))
        texel = texture(sampler2D(table_images[emitter.image & NO_IMAGE],
                                  table_samplers[WRAP_CLAMP | WRAP_CLAMP << SAMPLER_WRAP_V_SHIFT]),
                        uv);
    light = vec4(color_and_distance.rgb * texel.rgb * texel.a, 0);
    if (WITH(SPRITES_MEET_SURFACES))
        light *=
            clamp((distances[pixel_index(uvec2(gl_FragCoord))] - color_and_distance.w) * emitter.sharpness, 0.0, 1.0);
}
