// Adds a sample to each pixel of a tile. The last sample puts the tile into the whole picture.
#version 460
#include "geometry/screen.glsl"
#include "post/planes.glsl"

PARAMETERS(collect_parameters);
READ_ARRAY(2, uvec2, radiance);
READ_ARRAY(3, float, distances);
UPDATE_ARRAY(4, vec4, sums);
UPDATE_ARRAY(5, vec2, detail_sums); // of the true light's brightest channel; and the least distance

void main()
{
    uvec2 offset = gl_GlobalInvocationID.xy, place = offset + uvec2(parameters.kept.left, parameters.kept.top);
    if (offset.x >= parameters.kept.width || offset.y >= parameters.kept.height || is_spoiled())
        return;
    uint index = pixel_index(place - uvec2(view.left, view.top));
    vec4 light = unpack_radiance(radiance[index]), sum = compress(parameters.curve, light);
    vec2 details = vec2(brightest(light.rgb), distances[index]);
    if (view.sample_index > 0) {
        sum += sums[index];
        details = vec2(details.x + detail_sums[index].x, min(details.y, detail_sums[index].y));
    }
    if (view.sample_index + 1 < view.sample_count) {
        sums[index] = sum;
        detail_sums[index] = details;
        return;
    }
    light = expand(parameters.curve, sum / view.sample_count);
    float gain = details.x / view.sample_count / max(brightest(light.rgb), 1e-20);
    // Rounding in the flat end of the curve can add light.
    light.rgb *= min(gain, 1.0);
    store_pixel(parameters.target, ivec2(place), light, pixel_details(details.y, gain));
}
