// Looking up the sun's shadow maps. They hold only what the view that they were planned for can see.
#include "base/golden.glsl"
#include "light/shadow_filter.glsl"

layout(constant_id = SHADOW_CONSTANT) const uint SHADOWS = 0;

#define CASCADE(index) lights.shadows.cascades[index]

const uint SEARCH_TAPS = 12, PENUMBRA_TAPS = 16;
const float NARROWEST_PENUMBRA = 1.5; // texels; the tent filter blurs about as much
const float SEARCH_TURN = 0.414214;   // no multiple of the golden ratio, or every sample would search the same way

// Where two cascades overlap, `noise` chooses. cascade_count if there is none.
uint cascade_at(vec3 position, float noise)
{
    float distance = dot(position, lights.shadows.forward);
    uint count = lights.shadows.cascade_count, index = 0;
    [[unroll]] for (uint i = 0; i < CASCADE_LIMIT; i++)
        index += uint(i < count && distance > mix(CASCADE(i).end, CASCADE(i).blend_from, i + 1 < count ? noise : 0));
    return distance < lights.shadows.start ? count : index;
}

// Selecting among loads that all invocations share takes the CPU driver a fraction of the time of an indexed load.
shadow_cascade load_cascade(uint index)
{
    shadow_cascade cascade = CASCADE(0);
    [[unroll]] for (uint i = 1; i < CASCADE_LIMIT; i++)
        if (i == index)
            cascade = CASCADE(i);
    return cascade;
}

vec3 to_cascade(shadow_cascade cascade, vec4 point)
{
    return point * mat3x4(cascade.rows[0], cascade.rows[1], cascade.rows[2]);
}

// Shadows fade out at the end of the last cascade.
float shadow_strength(vec3 position)
{
    uint last = lights.shadows.cascade_count - 1;
    float left = CASCADE(last).end - dot(position, lights.shadows.forward);
    return clamp(left / max(CASCADE(last).end - CASCADE(last).blend_from, 1e-20), 0.0, 1.0);
}

// Of the nearest caster in a texel, and very low where there is none.
float caster_height(shadow_cascade cascade, ivec2 texel)
{
    uvec2 inside = clamp(texel, 0, int(cascade.side) - 1);
    float depth = ShadowTexels(cascade.map).items[inside.y * cascade.side + inside.x];
    return depth > 0 ? depth * (1 / cascade.depth_per_texel) : -1e30;
}

vec2 heading_after(float turns)
{
    return vec2(cos(2 * PI * turns), sin(2 * PI * turns));
}

mat2 rotation_by(float turns)
{
    vec2 heading = heading_after(fract(turns));
    return mat2(heading, -heading.y, heading.x);
}

// In texels, from the mean height of the casters around a place (Fernando, "Percentage-Closer Soft Shadows", 2005).
// Taps crowd towards the middle, where the casters of narrow penumbras are.
float penumbra_radius(shadow_cascade cascade, vec3 place, vec2 slope, float noise)
{
    float spread = lights.shadows.spread, widest = min((cascade.top - place.z) * spread * 1.5, cascade.widest_penumbra);
    float sum = 0, count = 0, jitter = fract(noise * 2);
    vec2 heading = heading_after(noise);
    for (uint i = 0; i < SEARCH_TAPS && widest > NARROWEST_PENUMBRA;
         i++, heading = rotation_by(SEARCH_TURN) * heading) {
        float share = (i + jitter) / SEARCH_TAPS, radius = 1 + share * share * widest;
        ivec2 texel = ivec2(floor(place.xy + heading * radius));
        float rise = caster_height(cascade, texel) - place.z;
        // What lies far outside the cone to the sun does not count.
        bool casts = rise > max(dot(slope, texel + 0.5 - place.xy), radius / (3 * spread));
        sum += casts ? rise : 0;
        count += casts ? 1 : 0;
    }
    return min(sum / max(count, 1.0) * spread, widest);
}

// Together, the samples of a pixel take the points of one sunflower spiral in turn, as `noise` turns by the golden
// ratio from each to the next.
float filter_penumbra(shadow_cascade cascade, vec3 place, vec2 slope, float noise, float radius)
{
    vec2 heading = heading_after(noise);
    mat2 turn = rotation_by(view.sample_count * GOLDEN_RATIO);
    float lit = 0, jitter = (view.sample_index + (view.sample_count > 1 ? 0.5 : fract(noise * 13))) / view.sample_count;
    for (uint i = 0; i < PENUMBRA_TAPS; i++, heading = turn * heading) {
        float apart = radius * sqrt((i + jitter) / PENUMBRA_TAPS);
        // Taps take the texels of 2x2 blocks in turn, which evens out dithered casters.
        ivec2 parity = ivec2(i, i >> 1) & 1;
        ivec2 texel = 2 * ivec2(floor((place.xy + heading * apart + 0.5 - parity) / 2)) + parity;
        // Far from the place, its plane says little about a curved surface, so a caster must also be well above it.
        float clearance = max(dot(slope, texel + 0.5 - place.xy), 2 * apart - 2);
        lit += caster_height(cascade, texel) - place.z > clearance ? 0 : 1;
    }
    return lit / PENUMBRA_TAPS;
}

// Texels that span several pixels show as steps along an edge. Moving the filter about, over a pixel's samples or
// frames, smooths them away.
vec2 filter_shift(float texels_per_pixel, float noise)
{
    bool is_averaged = view.sample_count > 1 || view.frame_number > 0;
    return heading_after(noise) * (is_averaged ? clamp(0.5 / texels_per_pixel - 0.75, 0.0, 1.25) : 0);
}

// From 0 in shadow to 1. `normal` is the triangle's own, on the side that is seen, `uncertainty` how far the drawn
// surface may lie from its source, and `noise` is pixel_noise.
float sun_visibility(vec3 position, vec3 normal, float uncertainty, float noise)
{
    uint index = cascade_at(position, noise);
    if ((SHADOWS & SHADOWS_CAST) == 0 || index == lights.shadows.cascade_count)
        return 1;
    shadow_cascade cascade = load_cascade(index);
    // The receiver and the caster are the same surface at two levels of detail, so the point steps clear of both.
    vec3 tilt = to_cascade(cascade, vec4(normal, 0));
    vec3 place = to_cascade(cascade, vec4(position, 1)) + tilt * uncertainty;
    float texels_per_pixel = length(tilt) * pixel_size(dot(position, lights.shadows.forward));
    tilt = normalize(tilt);
    place += tilt * (ERROR_SHARE * lights.shadows.lod_error);
    if (any(greaterThan(abs(place.xy - 0.5 * cascade.side), vec2(0.5 * cascade.side + cascade.widest_penumbra))))
        return 1;
    vec2 slope = -tilt.xy / max(tilt.z, 1 / STEEPEST_RECEIVER);
    float radius = 0, lit;
    if ((SHADOWS & SHADOWS_SOFTEN) != 0)
        radius = penumbra_radius(cascade, place, slope, noise);
    if (radius > NARROWEST_PENUMBRA)
        lit = filter_penumbra(cascade, place, slope, noise, radius);
    else
        lit = filter_shadow(cascade.map, cascade.side, vec3(place.xy, place.z * cascade.depth_per_texel),
                            slope * cascade.depth_per_texel, tilt.xy, filter_shift(texels_per_pixel, noise));
    return mix(1, lit, shadow_strength(position));
}

// One unfiltered look, for fog.
float sun_visibility_in_air(vec3 position)
{
    uint index = cascade_at(position, 0);
    if ((SHADOWS & SHADOWS_CAST) == 0 || index == lights.shadows.cascade_count)
        return 1;
    shadow_cascade cascade = load_cascade(index);
    vec3 place = to_cascade(cascade, vec4(position, 1));
    return caster_height(cascade, ivec2(floor(place.xy))) > place.z ? 1 - shadow_strength(position) : 1;
}

// For the `cascades` view: red, yellow, green, cyan and blue from the nearest, and grey where there is none.
vec3 cascade_color(vec3 position, float noise)
{
    uint index = cascade_at(position, noise);
    return index < lights.shadows.cascade_count ? heat_color(0.85 - 0.17 * index) : vec3(0.3);
}
