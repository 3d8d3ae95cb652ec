// The baseline: two triangles for each particle, for the hardware to rasterise and blend.
#version 460
#include "geometry/screen.glsl"

#include "particles/state.glsl"

#include "particles/look.glsl"

layout(location = 0) out vec2 uv;
layout(location = 1) flat out vec4 color_and_distance;

void main()
{
    vec2 corner = vec2(uvec2(0x32, 0x2c) >> gl_VertexIndex % 6 & 1);
    particle it = load_own_particle(slot_at(gl_VertexIndex / 6));
    sprite made;
    vec3 position;
    float radius;
    bool is_alive = rewind(it), is_seen = make_sprite(it, made, position, radius) && is_alive;
    vec2 point = made.center + mat2(made.axis, -made.axis.y, made.axis.x) * ((2 * corner - 1) * made.half_size);
    point = (point - vec2(view.left, view.top)) / vec2(view.width, view.height);
    gl_Position = vec4(is_seen ? 2 * point - 1 : vec2(-2), 0.5, 1);
    uv = corner;
    color_and_distance = vec4(made.color.rgb, made.distance);
}
