// What stands behind a scene that has no environment or sky. It is already in the display's range.
#ifndef MYRIAD_POST_BACKDROP_GLSL
#define MYRIAD_POST_BACKDROP_GLSL

// `place` is 0 at the picture's centre and 1 at its right and bottom edges.
vec3 studio_backdrop(vec2 place)
{
    vec2 from_glow = (place - vec2(0, 0.15)) * vec2(0.75, 0.65);
    return mix(vec3(0.030, 0.033, 0.042), vec3(0.125, 0.133, 0.155), exp(-1.3 * dot(from_glow, from_glow)));
}

#endif
