// What stands behind a scene that has no environment or sky. It is already in the display's range.

// `place` is 0 at the picture's centre and 1 at its right and bottom edges.
vec3 studio_backdrop(vec2 place)
{
    vec2 from_glow = (place - vec2(0, -0.1)) * vec2(0.8, 0.7);
    return mix(vec3(0.012, 0.0135, 0.018), vec3(0.062, 0.068, 0.082), exp(-1.5 * dot(from_glow, from_glow)));
}
