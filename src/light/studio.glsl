// The default light: a studio with three soft boxes that moves with the camera. Directions are the camera's: x right,
// y up, z towards the viewer.

struct soft_box {
    vec3 direction;
    vec3 irradiance; // on a surface that faces it, over pi
    float spread;    // its angular variance, in square radians
};

const soft_box SOFT_BOXES[] = {
    soft_box(normalize(vec3(-0.62, 0.66, 0.48)), vec3(1.00, 0.93, 0.84) * 1.02, 0.030), // key
    soft_box(normalize(vec3(0.86, 0.08, 0.42)), vec3(0.78, 0.87, 1.00) * 0.17, 0.070),  // fill
    soft_box(normalize(vec3(0.62, 0.42, -0.72)), vec3(0.88, 0.94, 1.00) * 0.70, 0.020), // rim
};

const vec3 STUDIO_CEILING = vec3(0.29, 0.31, 0.35), STUDIO_FLOOR = vec3(0.10, 0.09, 0.082);

// Metals show only the room, which would leave them much darker than the paint beside them.
const float REFLECTION_LIFT = 1.7;

vec3 studio_diffuse(vec3 normal, float occlusion)
{
    vec3 light = mix(STUDIO_FLOOR, STUDIO_CEILING, 0.5 + 0.5 * normal.y) * occlusion;
    [[unroll]] for (int i = 0; i < SOFT_BOXES.length(); i++) {
        // A large light sets gradually.
        float facing = dot(normal, SOFT_BOXES[i].direction), width = 1.5 * sqrt(SOFT_BOXES[i].spread);
        float setting = clamp(facing + width, 0.0, 2 * width);
        light += SOFT_BOXES[i].irradiance * max(facing, setting * setting / (4 * width));
    }
    return light;
}

// Roughness widens each soft box, as a spherical Gaussian of the same energy, and blurs the horizon.
vec3 studio_reflection(vec3 direction, float roughness)
{
    float alpha = roughness * roughness, blur = 0.06 + 1.6 * alpha;
    vec3 light = mix(STUDIO_FLOOR, STUDIO_CEILING, smoothstep(-blur, blur, direction.y + 0.3)) * REFLECTION_LIFT;
    [[unroll]] for (int i = 0; i < SOFT_BOXES.length(); i++) {
        float variance = SOFT_BOXES[i].spread + 2 * alpha * alpha;
        light +=
            SOFT_BOXES[i].irradiance * (exp((dot(direction, SOFT_BOXES[i].direction) - 1) / variance) / (2 * variance));
    }
    return light;
}
