// Looking up the sun's shadow maps.
layout(constant_id = SHADOW_CONSTANT) const uint SHADOWS = 0;

ARRAY_AT_ADDRESS(Depths, float, 4);
#define shadow_maps Depths(lights.shadows.maps).items

const float FILTER_REACH = 2; // texels
const float FADE_TEXELS = 48; // at its border, a map gives way to the next over this many

// A tent filter over 4x4 texels, each compared with the receiver's own plane there, so a slope needs no bias.
float filtered_visibility(uint cascade, vec3 place, vec2 slope)
{
    vec2 corner = floor(place.xy - 1.5);
    vec4 across = corner.x + vec4(0.5, 1.5, 2.5, 3.5) - place.x, down = corner.y + vec4(0.5, 1.5, 2.5, 3.5) - place.y;
    vec4 column_weights = FILTER_REACH - abs(across), row_weights = FILTER_REACH - abs(down);
    uint start = (cascade * SHADOW_SIDE + uint(corner.y)) * SHADOW_SIDE + uint(corner.x);
    float sum = 0;
    [[unroll]] for (uint row = 0; row < 4; row++) {
        uint at = start + row * SHADOW_SIDE;
        vec4 casters = vec4(shadow_maps[at], shadow_maps[at + 1], shadow_maps[at + 2], shadow_maps[at + 3]);
        sum += row_weights[row] * dot(column_weights, step(place.z + slope.y * down[row] + slope.x * across, casters));
    }
    return sum / 16;
}

// From 0 in shadow to 1. `normal` is the triangle's own, on the side that is seen.
float sun_visibility(vec3 position, vec3 normal, float uncertainty, float noise)
{
    float visibility = 0, remaining = 1;
    for (uint cascade = 0; cascade < lights.shadows.cascade_count && remaining > 0; cascade++) {
        mat3x4 to_map = mat3x4(lights.shadows.cascades[cascade].rows[0], lights.shadows.cascades[cascade].rows[1],
                               lights.shadows.cascades[cascade].rows[2]);
        // The receiver and the caster are the same surface at two levels of detail, so the point steps clear of both.
        vec3 tilt = vec4(normal, 0) * to_map, place = vec4(position, 1) * to_map + tilt * uncertainty;
        tilt = normalize(tilt);
        place += tilt * SHADOW_ERROR;
        vec2 margin = SHADOW_SIDE / 2 - FILTER_REACH - abs(place.xy - SHADOW_SIDE / 2);
        float share = min(min(margin.x, margin.y) / FADE_TEXELS, 1.0) * remaining;
        if (share > 0) {
            visibility += share * filtered_visibility(cascade, place, tilt.xy / max(-tilt.z, 0.25));
            remaining -= share;
        }
    }
    return visibility + remaining;
}
