// Between the floor and its map, which runs from -1 to 1. The map is even under the scene's box and widens beyond it.
#include "light/studio_layout.h"

const float BOX_SHARE = 0.6; // of the map's side

// Beyond the box, by t from 0 to 1, the distance is slope t + curve t^2.
void floor_spacing(studio_floor ground, out vec2 slope, out vec2 curve)
{
    slope = ground.half_size * ((1 - BOX_SHARE) / BOX_SHARE);
    curve = max(ground.reach - slope, 0.0);
}

vec2 floor_offset(studio_floor ground, vec2 on_map)
{
    vec2 slope, curve, beyond = max(abs(on_map) - BOX_SHARE, 0.0) / (1 - BOX_SHARE);
    floor_spacing(ground, slope, curve);
    return on_map * ground.half_size / BOX_SHARE + sign(on_map) * curve * beyond * beyond;
}

vec2 floor_map_place(studio_floor ground, vec2 offset)
{
    vec2 slope, curve, outside = max(abs(offset) - ground.half_size, 0.0);
    floor_spacing(ground, slope, curve);
    vec2 ratio = outside / slope, beyond = 2 * ratio / (1 + sqrt(1 + 4 * curve / slope * ratio));
    return clamp(offset / ground.half_size, -1.0, 1.0) * BOX_SHARE + sign(offset) * beyond * (1 - BOX_SHARE);
}
