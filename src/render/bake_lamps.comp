// Adds the light of some lamps to the surfels.
#version 460
#include "render/bake.glsl"

#include "render/bake_shadow.glsl"

READ_ARRAY(1, bake_lamp, lamps);

float lamp_visibility(bake_lamp lamp, uint slot, vec3 position, vec3 normal, vec3 back)
{
    uint side = lights.lamp_map_side;
    float focal_length = side / 2 - LAMP_MAP_BORDER, texel = distance(position, lamp.position) / focal_length;
    vec3 from_lamp = step_back(position, normal, back, texel) - lamp.position;
    uint face = face_towards(from_lamp);
    return without_leaks(filter_perspective_shadow(lights.depths + (slot * 6 + face) * side * side * 4, side,
                                                   focal_length, lamp.near, 1, into_face(face, from_lamp),
                                                   into_face(face, normal), 0));
}

void main()
{
    uint item;
    if (!take_item(item) || surfels[item].normal == 0)
        return;
    vec3 position = surfels[item].position, normal = surfel_normal(surfels[item].normal),
         back = to_origin(item, position);
    vec3 light = has_flag(BAKE_ADDS) ? unpack_shared_exponent(surfels[item].lamp_light) : vec3(0);
    // A point lamp close to a wall makes a spot that few rays meet. Lifting it spreads the same light wider.
    float least_height = lights.volume == NO_INDEX ? 0 : length(back) * ray_angle() / 2;
    for (uint index = lights.first_lamp; index < lights.end_lamp; index++) {
        bake_lamp lamp = lamps[index];
        vec3 to_lamp = lamp.position - position;
        float height = dot(to_lamp, normal),
              used_range = dot(to_lamp, to_lamp) * lamp.inverse_range * lamp.inverse_range;
        if (height <= 0 || used_range >= 1)
            continue;
        float cone = clamp(lamp.cone_offset - dot(unit(to_lamp), lamp.direction) * lamp.cone_scale, 0.0, 1.0);
        to_lamp += normal * (lamp.cone_scale == 0 ? max(least_height - height, 0.0) : 0);
        float share = (1 - used_range * used_range) * cone * cone * dot(unit(to_lamp), normal) /
                      max(dot(to_lamp, to_lamp), lamp.near * lamp.near);
        if (lights.lamp_map_side != 0 && share > 0)
            share *= lamp_visibility(lamp, index - lights.first_lamp, position, normal, back);
        light += lamp.intensity * (share / PI);
    }
    surfels[item].lamp_light = pack_shared_exponent(light);
}
