// Takes the whole picture through the lens, adds its glow and finishes each pixel.
#version 460
#include "post/planes.glsl"

PARAMETERS(display_parameters);
WRITE_ARRAY(1, uint, picture);

#define settings parameters.finish
#include "post/finish.glsl"

vec4 catmull_rom_weights(float f)
{
    return vec4(f * (f * (2 - f) - 1), f * f * (3 * f - 5) + 2, f * (f * (4 - 3 * f) + 1), f * f * (f - 1)) / 2;
}

// Kept within the four nearest pixels so that bright light does not ring.
vec4 sharp_light(vec2 place)
{
    ivec2 first = ivec2(floor(place - 0.5));
    vec4 across = catmull_rom_weights(place.x - 0.5 - first.x), down = catmull_rom_weights(place.y - 0.5 - first.y);
    vec4 sum = vec4(0), low = vec4(1e9), high = vec4(0);
    for (int y = 0; y < 4; y++) {
        for (int x = 0; x < 4; x++) {
            vec4 light = light_at(parameters.source, first + ivec2(x, y) - 1);
            sum += light * (across[x] * down[y]);
            if (x % 3 != 0 && y % 3 != 0) {
                low = min(low, light);
                high = max(high, light);
            }
        }
    }
    return clamp(sum, low, high);
}

// A barrel keeps the corners in place and a pincushion the scale at the middle, so neither looks outside the picture.
vec2 source_of(uvec2 place)
{
    vec2 field = field_place(place), middle = picture_size() / 2;
    float bend = TAKES(FINISH_DISTORTION) ? parameters.distortion : 0;
    return middle + (vec2(place) + 0.5 - middle) * ((1 + bend * dot(field, field)) / (1 + max(bend, 0.0)));
}

void main()
{
    uvec2 offset = gl_GlobalInvocationID.xy, place = offset + uvec2(settings.area.left, settings.area.top);
    if (offset.x >= settings.area.width || offset.y >= settings.area.height)
        return;
    vec2 from = source_of(place);
    vec4 light = TAKES(FINISH_DISTORTION) ? sharp_light(from) : light_at(parameters.source, ivec2(place));
    vec3 uncovered = vec3(0);
    if (TAKES(FINISH_ABERRATION)) {
        vec2 shift = (from - picture_size() / 2) * (parameters.aberration / 2);
        vec4 red = bilinear_light(parameters.source, from - shift);
        vec4 blue = bilinear_light(parameters.source, from + shift);
        vec3 coverages = vec3(red.a, light.a, blue.a);
        light = vec4(red.r, light.g, blue.b, brightest(coverages));
        uncovered = light.a - coverages;
    }
    if (TAKES(FINISH_BLOOM)) {
        vec3 glow = bilinear_light(halved(parameters.source, parameters.glow), from / 2).rgb;
        light.rgb = TAKES(FINISH_SHOWS_GLOW) ? glow : mix(light.rgb, glow, parameters.bloom);
        // Glow over the backdrop covers as little of it as can show its brightness.
        if (!TAKES(FINISH_LINEAR))
            light.a = TAKES(FINISH_SHOWS_GLOW) ? 1 : max(light.a, min(brightest(glow) * parameters.bloom, 1.0));
    }
    write_pixel(display_light(light, place), uncovered, place, from);
}
