// From a particle to its sprite.
#include "particles/sprite.glsl"

float ramp_at(curve_ramp ramp, float share)
{
    return clamp((share - ramp.start) * ramp.inverse_span, 0.0, 1.0);
}

float size_at(particle it, float share)
{
    float factor = 1;
    for (uint i = 0; WITH(PARTICLES_VARIED) && i < emitter.size_ramp_count; i++)
        factor += emitter.size_ramps[i].rise.x * ramp_at(emitter.size_ramps[i], share);
    return factor * (WITH(PARTICLES_VARIED) ? within_range(emitter.size, own_share(it, DRAW_SIZE)) : emitter.size.x);
}

vec4 color_at(particle it, float share)
{
    vec4 color = vec4(1);
    for (uint i = 0; WITH(PARTICLES_VARIED) && i < emitter.color_ramp_count; i++)
        color += emitter.color_ramps[i].rise * ramp_at(emitter.color_ramps[i], share);
    color = max(color, 0.0) * emitter.color;
    if (WITH(PARTICLES_VARIED))
        color.rgb *= mix(vec3(1), emitter.tint, own_share(it, DRAW_TINT));
    if (WITH(PARTICLES_LIFE))
        color.rgb *= uintBitsToFloat(QUAD_AT(emitter.species_colors, it.tag & LIFE_SPECIES_MASK).rgb);
    color.a = min(color.a, 1.0);
    return vec4(color.rgb * (emitter.blend == BLEND_PREMULTIPLIED ? 1 : color.a),
                emitter.blend == BLEND_ADDITIVE ? 0 : color.a);
}

vec2 on_screen(vec3 direction)
{
    return vec2(dot(direction, view.right), -dot(direction, view.up));
}

void turn_sprite(particle it, vec3 position, float scale, inout sprite made)
{
    float seconds = it.age * emitter.dt;
    if (emitter.stretch > 0) {
        // A tail reaches back neither past the birth nor behind the eye.
        vec3 tail = it.velocity * -(WITH(PARTICLES_LIFE) ? emitter.stretch : min(emitter.stretch, seconds));
        float nearing = -dot(tail, view.forward) / made.distance;
        if (view.orthographic == 0 && nearing > 0.5)
            tail *= 0.5 / nearing;
        vec2 streak =
            on_screen(position) * scale - on_screen(position + tail) / pixel_size(dot(position + tail, view.forward));
        float size = length(streak);
        made.axis = size > 1e-3 ? streak / size : made.axis;
        made.center -= streak / 2;
        made.half_size.x += size / 2;
    } else {
        float angle = within_range(emitter.rotation, own_share(it, DRAW_ROTATION)) +
                      within_range(emitter.spin, own_share(it, DRAW_SPIN)) * seconds;
        made.axis = vec2(cos(angle), -sin(angle));
    }
    // Only the pixels' own axes keep a tiny sprite's energy exact, and there its turn cannot be seen.
    if (max(made.half_size.x, made.half_size.y) < 0.75)
        made.axis = vec2(1, 0);
}

void choose_frame(particle it, float share, inout sprite made)
{
    float level = clamp(emitter.frame_side / (2 * min(made.half_size.x, made.half_size.y)), 1.0,
                        WITH(SPRITES_FLIP) ? emitter.frame_side : 1e9);
    made.filtering =
        packHalf2x16(vec2(log2(level), WITH(SPRITES_FLIP) ? min(0.75 * level / emitter.frame_side, 0.5) : 0));
    if (!WITH(SPRITES_FLIP))
        return;
    uvec2 grid = frame_grid(made);
    float count = grid.x * grid.y, first = emitter.random_frame != 0 ? floor(own_share(it, DRAW_FRAME) * count) : 0;
    made.frame =
        mod(first + (emitter.frame_rate > 0 ? it.age * emitter.dt * emitter.frame_rate : share * (count - 1)), count);
}

// False if it cannot be seen. `position` is from the eye, and `radius` is half its height in the scene's units.
bool make_sprite(particle it, out sprite made, out vec3 position, out float radius)
{
    position = emitter.anchor + it.position;
    float distance = dot(position, view.forward), scale = 1 / pixel_size(distance), share = it.age / own_lifetime(it);
    radius = size_at(it, share) / (emitter.size_in_pixels != 0 ? scale : 1);
    made = sprite(on_screen(position) * scale + vec2(view.picture_width, view.picture_height) / 2,
                  vec2(emitter.aspect, 1) * (radius * scale), color_at(it, share), vec2(1, 0), distance,
                  emitter.sharpness, emitter.image, 0, 0, 0);
    made.color.rgb *= emitter.exposure;
    // A sprite that fills the picture would vanish with a jolt as it passes the eye.
    if (view.orthographic == 0)
        made.color *= clamp(2 * distance / radius - 1, 0.0, 1.0);
    if (WITH(SPRITES_TURN))
        turn_sprite(it, position, scale, made);
    if (WITH(SPRITES_TEXTURED))
        choose_frame(it, share, made);
    return distance > emitter.near && radius > 0 && made.color != vec4(0) &&
           all(lessThan(abs(made.center) + made.half_size, vec2(1e7)));
}
