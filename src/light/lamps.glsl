// Light from point and spot lamps, and from the directional ones of models.
#define BINS_BINDING LAMP_TILES_BINDING
#include "light/binning.glsl"
#include "light/shadow_filter.glsl"

layout(constant_id = LAMP_CONSTANT) const uint LAMPS = 0;

ARRAY_AT_ADDRESS(LitLamps, lit_lamp, 16);
ARRAY_AT_ADDRESS(LampShadows, lamp_shadow, 16);
#define LAMP(index) LitLamps(lights.lamps.items).items[index]
#define LAMP_SHADOW(caster) LampShadows(lights.lamps.shadows).items[caster]

// `normal` is the triangle's own, or zero in the air.
float lamp_visibility(uint caster, bounded_item lamp, vec3 position, vec3 normal, float uncertainty)
{
    position = position - lamp.center + normal * uncertainty;
    vec3 forward = lamp.axis, right = LAMP_SHADOW(caster).right;
    uint face = 0;
    if (right == vec3(0)) {
        vec3 size = abs(position);
        uint axis = size.x >= max(size.y, size.z) ? 0 : size.y >= size.z ? 1 : 2;
        forward = vec3(equal(uvec3(axis), uvec3(0, 1, 2)));
        face = 2 * axis + uint(dot(position, forward) < 0);
        forward *= face % 2 == 0 ? 1 : -1;
        right = forward.yzx;
    }
    uint map = LAMP_SHADOW(caster).maps[face], side = 1u << (map & LAMP_MAP_SIDE_BITS);
    if (map == 0)
        return 1;
    mat3 axes = mat3(right, cross(forward, right), forward);
    return filter_perspective_shadow(lights.lamps.maps + 4 * uint64_t(map & ~LAMP_MAP_SIDE_BITS), side,
                                     (side / 2 - LAMP_MAP_MARGIN) / LAMP_SHADOW(caster).tangent,
                                     LAMP_SHADOW(caster).near, LAMP_MAP_ERROR, position * axes, normal * axes, 0);
}

struct lamp_arrival {
    vec3 to_light;
    float source_radius; // in radians
    vec3 irradiance;     // on a surface that faces it
};

// False if none of the lamp's light arrives. It is spread as if its source were at least `blur` in radius.
bool lamp_arrives(uint index, vec3 position, vec3 normal, float uncertainty, float blur, out lamp_arrival arrival)
{
    bounded_item bounds = LAMP(index).bounds;
    if ((LAMPS & LAMPS_DIRECTIONAL) != 0 && bounds.radius >= UNBOUNDED) {
        arrival = lamp_arrival(-bounds.axis, 0, LAMP(index).intensity);
        return true;
    }
    vec3 apart = bounds.center - position;
    float squared = max(dot(apart, apart), 1e-18), nearness = inversesqrt(squared);
    float range_squared = bounds.radius * bounds.radius;
    arrival.to_light = apart * nearness;
    float cone = -dot(arrival.to_light, bounds.axis) - bounds.cosine;
    if (squared >= range_squared || cone <= 0)
        return false;
    float window = 1 - squared / range_squared * (squared / range_squared), radius = LAMP(index).source_radius;
    cone = min(cone * LAMP(index).cone_scale, 1.0);
    float share = cone * cone * window * mix(1, window, LAMP(index).softness);
    uint caster = LAMP(index).caster;
    if ((LAMPS & LAMPS_SHADOWED) != 0 && caster != NO_INDEX)
        share *= lamp_visibility(caster, bounds, position, normal, uncertainty);
    arrival.source_radius = min(radius * nearness, 1.0);
    arrival.irradiance = LAMP(index).intensity * min(share / max(squared + blur * blur, radius * radius), 1e12);
    return share > 0;
}

// Through glass from behind: the lobe of the lamp's mirror image, as in KHR_materials_transmission.
vec3 transmit_light(lit_point point, lamp_arrival arrival)
{
    if (point.transmitted == vec3(0))
        return vec3(0);
    vec3 mirrored = reflect(arrival.to_light, point.it.normal);
    return point.transmitted * glossy_lobe(point.it.normal, point.it.roughness, point.to_viewer, mirrored,
                                           unit(mirrored + point.to_viewer), arrival.source_radius);
}

// `point` lies in that pixel of the tile: on its opaque surface, or in front of it.
vec3 lamp_light(lit_point point, uvec2 pixel)
{
    vec3 light = vec3(0);
    if (LAMPS == 0)
        return light;
    uint index;
    lamp_arrival arrival;
    for (bin_walk walk = walk_items_at(pixel, dot(point.position, view.forward)); next_item(walk, index);)
        if (lamp_arrives(index, point.position, receiving_face(point, LAMP(index).bounds.center - point.position),
                         point.uncertainty, 0, arrival))
            light += (reflect_light(point, arrival.to_light, arrival.source_radius) + transmit_light(point, arrival)) *
                     arrival.irradiance;
    return light;
}

// The radiance that air on the pixel's `ray` sends to the viewer for each unit of its optical depth, by Henyey and
// Greenstein's phase function. `blur` is the radius of the region that the point stands for.
vec3 lamp_glow(vec3 position, vec3 ray, uvec2 pixel, float anisotropy, float blur)
{
    vec3 light = vec3(0);
    if (LAMPS == 0)
        return light;
    uint index;
    lamp_arrival arrival;
    for (bin_walk walk = walk_items_along(min(pixel, uvec2(view.width, view.height) - 1)); next_item(walk, index);)
        if (lamp_arrives(index, position, vec3(0), 0, blur, arrival)) {
            float root = inversesqrt(1 + anisotropy * (anisotropy - 2 * dot(arrival.to_light, ray)));
            light += arrival.irradiance * (root * root * root);
        }
    return light * (1 - anisotropy * anisotropy) / (4 * PI);
}
