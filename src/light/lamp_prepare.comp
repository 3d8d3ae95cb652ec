// Makes the lamps relative to the eye, and lets them flicker.
#version 460
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
#include "base/maths.glsl"
#include "gpu/buffers.glsl"
#include "light/lamp_layout.h"

layout(local_size_x = LAMP_GROUP_SIZE) in;

PARAMETERS(lamp_parameters);
READ_ARRAY(1, stored_lamp, stored);
WRITE_ARRAY(2, lit_lamp, lit);

// Smooth, from -1 to 1.
float wander(uint phase, uint seed)
{
    uvec2 ends = uvec2(hash(seed + (phase >> 16)), hash(seed + (phase + 65536 >> 16)));
    return mix(float(ends.x), float(ends.y), smoothstep(0.0, 65536.0, float(phase & 0xffff))) * exp2(-31.0) - 1;
}

void main()
{
    uint index = gl_GlobalInvocationID.x;
    if (index >= parameters.count)
        return;
    stored_lamp source = stored[index];
    lit_lamp lamp = source.lit;
    precise vec3 center = (lamp.bounds.center - parameters.eye) + (source.fine_center - parameters.fine_eye);
    lamp.bounds.center = center;
    if (lamp.softness > 0)
        lamp.bounds.radius = min(lamp.bounds.radius * parameters.soft_range_scale, UNBOUNDED / 2);
    uint seed = hash(source.seed), phase = parameters.ticks * source.flicker_rate + seed;
    lamp.intensity *= 1 + source.flicker * (0.7 * wander(phase, seed) + 0.3 * wander(3 * phase, ~seed));
    lit[index] = lamp;
}
