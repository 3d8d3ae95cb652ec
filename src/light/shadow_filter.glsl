// Filtering the maps of geometry/depth_views.h, for the sun and for lamps. Results are from 0 in shadow to 1.
#ifndef MYRIAD_LIGHT_SHADOW_FILTER_GLSL
#define MYRIAD_LIGHT_SHADOW_FILTER_GLSL
#include "geometry/view.glsl"

ARRAY_AT_ADDRESS(ShadowTexels, float, 4);

const float SHADOW_FILTER_REACH = 2; // texels; what is looked up must be this far inside its map
const float STEEPEST_RECEIVER = 6;   // the tangent of the angle between a receiver's normal and the light

// Of the casters' error, the share by which a receiver steps clear of its surface. The bound is seldom reached.
const float ERROR_SHARE = 0.7;

// Behind a thin wall, the filter would reach under its foot to the light beyond. So where the caster is close, this
// gives the texels by which the filter backs away.
float retreat_from_contact(ShadowTexels texels, uint side, vec3 place, vec2 slope, vec2 lean)
{
    uvec2 texel = min(uvec2(max(place.xy + lean, 0.0)), side - 1);
    float rise = texels.items[texel.y * side + texel.x] - place.z;
    return rise > max(dot(slope, texel + 0.5 - place.xy), 0.0) ? clamp(3.5 - rise / max(length(slope), 1e-18), 0.0, 2.0)
                                                               : 0;
}

// A tent filter over 4x4 texels. Each is compared with the receiver's own plane there, so a slope needs no bias, and
// none that is farther than the receiver shades it. `place` is the column, the row and the depth as the map stores it,
// `slope` that depth's change per texel, and `lean` the part of the receiver's normal that lies across the map.
// `shift` moves the filter where no caster is close.
float filter_shadow(uint64_t map, uint side, vec3 place, vec2 slope, vec2 lean, vec2 shift)
{
    ShadowTexels texels = ShadowTexels(map);
    float retreat = retreat_from_contact(texels, side, place, slope, lean);
    vec2 middle = place.xy + lean * retreat + shift * max(1 - retreat, 0.0);
    middle = clamp(middle, SHADOW_FILTER_REACH, side - SHADOW_FILTER_REACH);
    vec2 corner = floor(middle - 1.5);
    vec4 columns = corner.x + vec4(0.5, 1.5, 2.5, 3.5), rows = corner.y + vec4(0.5, 1.5, 2.5, 3.5);
    vec4 column_weights = SHADOW_FILTER_REACH - abs(columns - middle.x),
         row_weights = SHADOW_FILTER_REACH - abs(rows - middle.y);
    // Nothing reads out of the map, even for a place that is not a number.
    uvec2 first = min(uvec2(corner), side - 4);
    float sum = 0;
    [[unroll]] for (uint row = 0; row < 4; row++) {
        uint at = (first.y + row) * side + first.x;
        vec4 casters = vec4(texels.items[at], texels.items[at + 1], texels.items[at + 2], texels.items[at + 3]);
        vec4 receivers = max(place.z + max(slope.y * (rows[row] - place.y) + slope.x * (columns - place.x), 0.0), 1e-9);
        sum += row_weights[row] * dot(column_weights, step(casters, receivers));
    }
    return sum / 16;
}

float filter_shadow(uint64_t map, uint side, vec3 place, vec2 slope)
{
    return filter_shadow(map, side, place, slope, vec2(0), vec2(0));
}

// For a perspective map, whose `focal_length` is side / 2 / tan(fov / 2). `position`, from the lamp, and `normal`, the
// triangle's own on its lit side, are along the map's right, down and forward axes. The receiver and the caster are one
// surface at two levels of detail, so the point steps clear by its own `uncertainty`, a length, and by the map's
// `lod_error`. That can move it by 3 texels or so, besides the filter's reach, which the field of view should allow
// for.
float filter_perspective_shadow(uint64_t map, uint side, float focal_length, float near, float lod_error, vec3 position,
                                vec3 normal, float uncertainty)
{
    position += normal * (uncertainty + ERROR_SHARE * lod_error * position.z / focal_length);
    float depth = near / max(position.z, near);
    float facing = max(-dot(normal, position), length(position) / STEEPEST_RECEIVER);
    vec2 lean = normal.xy - position.xy * (dot(normal, position) / max(dot(position, position), 1e-30));
    vec2 texel = position.xy * (focal_length * depth / near) + 0.5 * side;
    return filter_shadow(map, side, vec3(texel, depth * 1.0001), normal.xy * (-near / (facing * focal_length)), lean,
                         vec2(0));
}

#endif
