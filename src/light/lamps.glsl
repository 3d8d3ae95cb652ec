// Light from point and spot lamps.
layout(constant_id = LAMP_CONSTANT) const uint LAMPS = 0;

// `point` lies in that pixel of the tile: on its opaque surface, or in front of it.
vec3 lamp_light(lit_point point, uvec2 pixel)
{
    return vec3(0);
}
