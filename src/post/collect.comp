// Adds a sample to each pixel of a tile. The last sample puts the tile into the whole picture.
#version 460
#include "geometry/screen.glsl"
#include "post/planes.glsl"

#include "post/averaging.glsl"

PARAMETERS(collect_parameters);
READ_ARRAY(2, uvec2, radiance);
READ_ARRAY(3, float, distances);
UPDATE_ARRAY(4, vec4, sums);
UPDATE_ARRAY(5, uvec4, detail_sums); // the sum of the true light; the least and the mean confusion

void main()
{
    uvec2 offset = gl_GlobalInvocationID.xy, place = offset + uvec2(parameters.kept.left, parameters.kept.top);
    if (offset.x >= parameters.kept.width || offset.y >= parameters.kept.height || is_spoiled())
        return;
    uint index = pixel_index(place - uvec2(view.left, view.top));
    vec4 light = unpack_radiance(radiance[index]), sum = compress(light);
    vec2 confusions = vec2(confusion_at(parameters.lens, distances[index]));
    if (view.sample_index > 0) {
        uvec4 words = detail_sums[index];
        vec2 before = unpackSnorm2x16(words.w);
        sum += sums[index];
        light.rgb += uintBitsToFloat(words.rgb);
        confusions = vec2(min(confusions.x, before.x), mix(before.y, confusions.y, 1.0 / (view.sample_index + 1)));
    }
    if (view.sample_index + 1 < view.sample_count) {
        sums[index] = sum;
        detail_sums[index] = uvec4(floatBitsToUint(light.rgb), packSnorm2x16(confusions));
        return;
    }
    vec3 true_light = light.rgb / view.sample_count;
    store_pixel(parameters.target, ivec2(place), expand(sum / view.sample_count, true_light),
                pixel_details(true_light, confusions.x, confusions.y));
}
