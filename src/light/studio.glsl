// The default light: a room with soft boxes that moves with the camera. Directions are the camera's: x right, y up, z
// towards the viewer. `key_share` is how much of the key light arrives.
#include "light/studio_layout.h"

struct soft_box {
    vec3 direction;
    vec3 irradiance; // on a surface that faces it, over pi
    vec2 size;       // half its width and height, in radians
};

const soft_box SOFT_BOXES[] = {
    soft_box(normalize(vec3(KEY_DIRECTION)), vec3(1.00, 0.955, 0.90) * 1.08, vec2(0.36, 0.26)),
    soft_box(normalize(vec3(0.86, 0.10, 0.46)), vec3(0.88, 0.93, 1.00) * 0.20, vec2(0.22, 0.50)),  // fill
    soft_box(normalize(vec3(0.62, 0.42, -0.72)), vec3(0.93, 0.96, 1.00) * 0.62, vec2(0.40, 0.20)), // rim
};

const vec3 STUDIO_CEILING = vec3(0.325, 0.34, 0.37), STUDIO_FLOOR = vec3(0.135, 0.125, 0.118);

vec3 studio_diffuse(vec3 normal, float key_share)
{
    vec3 light = mix(STUDIO_FLOOR, STUDIO_CEILING, 0.5 + 0.5 * normal.y);
    [[unroll]] for (int i = 0; i < SOFT_BOXES.length(); i++) {
        // A large light sets gradually.
        float facing = dot(normal, SOFT_BOXES[i].direction), width = i == 0 ? 0.02 : 0.3;
        float setting = clamp(facing + width, 0.0, 2 * width);
        light += SOFT_BOXES[i].irradiance * (max(facing, setting * setting / (4 * width)) * (i == 0 ? key_share : 1));
    }
    return light;
}

// A mirror shows a rectangle. Roughness rounds it off, and then widens it as a spherical Gaussian of the same energy.
float soft_box_reflection(soft_box lamp, vec3 direction, float alpha)
{
    float facing = dot(direction, lamp.direction), area = lamp.size.x * lamp.size.y;
    float variance = area / 3 + 2 * alpha * alpha, glow = exp((facing - 1) / variance) / (2 * variance);
    vec3 across = normalize(vec3(lamp.direction.z, 0, -lamp.direction.x));
    vec2 place = abs(direction * mat2x3(across, cross(lamp.direction, across)));
    float blur = 0.02 + 3 * alpha;
    vec2 inside = smoothstep(-blur, blur, lamp.size - place);
    return mix(facing > 0 ? inside.x * inside.y * (PI / 4 / area) : 0, glow, smoothstep(0.02, 0.12, alpha));
}

vec3 studio_reflection(vec3 direction, float roughness, float key_share)
{
    float alpha = roughness * roughness, blur = 0.03 + 1.6 * alpha;
    // Dark walls between a bright ceiling and the lit floor are what make polish look polished. A flat face that looks
    // at the camera would mirror only the wall, so a reflector stands there.
    float wall = mix(0.10, 0.45, smoothstep(0.55 - blur, 1.0 + blur, direction.z));
    float room = mix(wall, 0.6 + 0.5 * direction.y, smoothstep(-blur, blur, direction.y - 0.42));
    room = mix(0.40 + 0.25 * direction.y, room, smoothstep(-blur, blur, direction.y + 0.36));
    vec3 light = mix(vec3(1, 0.98, 0.96), vec3(0.96, 0.98, 1.03), 0.5 + 0.5 * direction.y) * room;
    [[unroll]] for (int i = 0; i < SOFT_BOXES.length(); i++)
        light += SOFT_BOXES[i].irradiance *
                 (soft_box_reflection(SOFT_BOXES[i], direction, alpha) * (i == 0 ? key_share : 1));
    return light;
}
