// As output.comp, but all at once, from the records of a still whose samples share their shading.
#version 460
#include "geometry/screen.glsl"
#include "post/planes.glsl"

#include "geometry/settled.glsl"

PARAMETERS(settled_output_parameters);
READ_ARRAY(2, pixel_record, records);
WRITE_ARRAY(4, uint, picture);

#define settings parameters.finish
#include "post/finish.glsl"

vec4 shown(uint64_t radiance, uvec2 place)
{
    return display_light(unpack_radiance(unpackUint2x32(radiance)), place);
}

void main()
{
    uvec2 offset = gl_GlobalInvocationID.xy, place = offset + uvec2(settings.area.left, settings.area.top);
    if (offset.x >= settings.area.width || offset.y >= settings.area.height || is_spoiled())
        return;
    pixel_record record = records[pixel_index(place - uvec2(view.left, view.top))];
    vec4 color = vec4(0);
    if (record.radiance != 0)
        color = shown(record.radiance, place);
    uint listed = place_in_list(record.depths);
    if (listed != NO_INDEX) {
        [[unroll]] for (uint later = 1; later < SETTLING_SAMPLES; later++)
            color += shown(later_radiance(parameters.unsettled, listed, later, record.radiance), place);
        color /= SETTLING_SAMPLES;
    }
    write_pixel(color, vec3(0), place, vec2(place) + 0.5);
}
