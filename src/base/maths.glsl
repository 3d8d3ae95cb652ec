// Small functions that many shaders need.
#ifndef MYRIAD_BASE_MATHS_GLSL
#define MYRIAD_BASE_MATHS_GLSL

const float PI = 3.14159265;

// Zero stays zero.
vec3 unit(vec3 direction)
{
    return direction * inversesqrt(max(dot(direction, direction), 1e-36));
}

// The octahedral map of directions to the square from -1 to 1, with +Z at its centre.
vec2 fold_direction(vec3 direction)
{
    direction /= max(dot(abs(direction), vec3(1)), 1e-30);
    return direction.xy + mix(vec2(1), vec2(-1), lessThan(direction.xy, vec2(0))) * max(-direction.z, 0.0);
}

vec3 unfold_direction(vec2 folded)
{
    float z = 1 - abs(folded.x) - abs(folded.y);
    return normalize(vec3(folded - sign(folded) * max(-z, 0.0), z));
}

uint hash(uint value)
{
    value = (value ^ value >> 16) * 0x21f0aaadu;
    value = (value ^ value >> 15) * 0x735a2d97u;
    return value ^ value >> 15;
}

#endif
