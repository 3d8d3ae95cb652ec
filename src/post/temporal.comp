// Adds this frame's sample to what each pixel has seen, at the target's size.
//
// A pixel that holds still takes the plain mean of the samples that fall in it, as a still does. Its history is
// bounded by the colours around it, and dropped where a nearer surface has moved away or the light has changed.
#version 460
#include "geometry/screen.glsl"
#include "post/planes.glsl"

#include "geometry/gbuffer.glsl"

PARAMETERS(temporal_parameters);
READ_ARRAY(2, uvec2, radiance);
READ_ARRAY(3, float, distances);
READ_ARRAY(4, uvec2, motion);

const float SAMPLES_AT_REST = 31, SAMPLES_IN_MOTION = 8;
// More would let a glint that few samples catch make the bloom twinkle.
const float MAX_GAIN = 64;

struct pixel_track {
    vec2 shift;    // of the nearest surface around it
    float nearest; // that surface's distance
    float samples;
    // The contrast of a detail thinner than a pixel that it has lately seen, which the next samples may all miss.
    float thin_contrast;
};

uvec2 pack_track(pixel_track it)
{
    return uvec2(packHalf2x16(it.shift), floatBitsToUint(max(it.nearest, 0.0)) >> 15 << 16 |
                                             uint(it.samples * 8 + 0.5) << 8 |
                                             uint(sqrt(min(it.thin_contrast, 1.0)) * 255));
}

pixel_track unpack_track(uvec2 words)
{
    float root = float(words.y & 255) / 255;
    return pixel_track(unpackHalf2x16(words.x), uintBitsToFloat(words.y >> 16 << 15), float(words.y >> 8 & 255) / 8,
                       root * root);
}

vec4 to_ycocg(vec4 color)
{
    return vec4(color.g / 2 + (color.r + color.b) / 4, (color.r - color.b) / 2, color.g / 2 - (color.r + color.b) / 4,
                color.a);
}

vec4 from_ycocg(vec4 it)
{
    return max(vec4(it.x + it.y - it.z, it.x + it.z, it.x - it.y - it.z, it.w), 0.0);
}

// The 3x3 samples around a pixel. Colours are compressed, in YCoCg.
struct neighbourhood {
    vec4 own, smoothed, low, high, mean, deviation;
    vec2 offset; // of its own sample, in the target's pixels
    float own_peak, own_distance, nearest, thin_contrast;
    uint nearest_index;
};

float ridge(float before, float middle, float after)
{
    return abs(middle - clamp(middle, min(before, after), max(before, after)));
}

neighbourhood look_around(ivec2 pixel)
{
    vec2 place = (vec2(pixel) + 0.5 - vec2(size_of(parameters.target.light)) / 2) * parameters.scale +
                 vec2(view.picture_width, view.picture_height) / 2 - vec2(view.left, view.top) - view.jitter;
    ivec2 middle = ivec2(floor(place));
    vec2 offset = vec2(middle) + 0.5 - place;
    neighbourhood it = neighbourhood(vec4(0), vec4(0), vec4(1e9), vec4(-1e9), vec4(0), vec4(0),
                                     offset / parameters.scale, 0, 0, 2 * NO_SURFACE, 0, 0);
    float lumas[9], total = 0;
    [[unroll]] for (int i = 0; i < 9; i++) {
        ivec2 step = ivec2(i % 3, i / 3) - 1;
        uint index = pixel_index(clamp(middle + step, ivec2(0), ivec2(view.width, view.height) - 1));
        vec4 light = unpack_radiance(radiance[index]), color = to_ycocg(compress(parameters.curve, light));
        float distance = distances[index], weight = exp2(-4 * dot(offset + step, offset + step));
        it.smoothed += color * weight;
        total += weight;
        it.low = min(it.low, color);
        it.high = max(it.high, color);
        it.mean += color / 9;
        it.deviation += color * color / 9;
        lumas[i] = color.x;
        it.nearest_index = distance < it.nearest ? index : it.nearest_index;
        it.nearest = min(it.nearest, distance);
        if (i == 4) {
            it.own = color;
            it.own_peak = brightest(light.rgb);
            it.own_distance = distance;
        }
    }
    it.smoothed /= total;
    it.deviation = sqrt(max(it.deviation - it.mean * it.mean, 0.0));
    it.thin_contrast = max(ridge(lumas[3], lumas[4], lumas[5]), ridge(lumas[1], lumas[4], lumas[7]));
    return it;
}

struct recollection {
    vec4 color;
    float mean_luma; // over as large an area as a neighbourhood
    float peak;      // of the true light
};

recollection recall(vec2 place)
{
    ivec2 first = ivec2(floor(place));
    vec2 fraction = place - first;
    vec4 across = catmull_rom_weights(fraction.x), down = catmull_rom_weights(fraction.y);
    vec4 wide_across = vec4(1 - fraction.x, 1, 1, fraction.x) / 3,
         wide_down = vec4(1 - fraction.y, 1, 1, fraction.y) / 3;
    vec4 sum = vec4(0), mean = vec4(0);
    float peak = 0;
    [[unroll]] for (int i = 0; i < 16; i++) {
        ivec2 tap = ivec2(i & 3, i >> 2), from = first + tap - 1;
        vec4 light = light_at(parameters.history.light, from) * vec4(vec3(parameters.exposure_change), 1);
        vec4 color = compress(parameters.curve, light);
        sum += color * (across[tap.x] * down[tap.y]);
        mean += color * (wide_across[tap.x] * wide_down[tap.y]);
        if (tap.x % 3 != 0 && tap.y % 3 != 0)
            peak +=
                brightest(light.rgb) * details_at(parameters.history, from).gain * bilinear_weight(tap - 1, fraction);
    }
    return recollection(to_ycocg(sum), to_ycocg(mean).x, peak);
}

// Brings what the pixel showed within what it may show now, and sets how many samples that is worth.
recollection trust(recollection past, pixel_track before, neighbourhood around, float expected_distance,
                   inout pixel_track track)
{
    float slip = length(before.shift - track.shift), speed = length(track.shift);
    float uncovered = before.nearest < 0.97 * expected_distance ? smoothstep(0.25, 1.0, slip) : 0;
    float doubt = min(max(slip, speed / 16), 1.0), leeway = before.thin_contrast * (1 - doubt) * (1 - uncovered);
    track.thin_contrast = max(track.thin_contrast, 0.94 * leeway);

    vec4 low = mix(around.low, max(around.low, around.mean - 1.5 * around.deviation), doubt);
    vec4 high = mix(around.high, min(around.high, around.mean + 1.5 * around.deviation), doubt);
    vec4 slack = vec4(0.6, 0.3, 0.3, 1) * leeway, bounded = clamp(past.color, low - slack, high + slack);
    bounded.a = clamp(bounded.a, 0.0, 1.0);
    float usual = around.deviation.x + leeway / 2 + 0.02 * around.mean.x + 1e-4;
    float changed = smoothstep(1.0, 2.0, abs(around.mean.x - past.mean_luma) / usual);
    float most = mix(SAMPLES_AT_REST, SAMPLES_IN_MOTION, min(speed * 8, 1.0)) * parameters.scale;
    track.samples = min(before.samples, mix(most, 1, changed)) * (1 - uncovered);

    float kept = brightest(expand(parameters.curve, from_ycocg(bounded)).rgb) /
                 max(brightest(expand(parameters.curve, from_ycocg(past.color)).rgb), 1e-20);
    return recollection(bounded, 0, past.peak * mix(1, min(kept, 1.0), max(changed, doubt)));
}

void main()
{
    uvec2 offset = gl_GlobalInvocationID.xy;
    if (offset.x >= parameters.area.width || offset.y >= parameters.area.height || is_spoiled())
        return;
    ivec2 pixel = ivec2(offset + uvec2(parameters.area.left, parameters.area.top));
    neighbourhood around = look_around(pixel);
    pixel_motion moved = unpack_motion(motion[around.nearest_index]);
    // Rounding in the motion of what holds still would slowly blur it.
    vec2 shift = length(moved.shift) < 0.004 ? vec2(0) : clamp(moved.shift / parameters.scale, -6e4, 6e4);
    pixel_track track = pixel_track(shift, around.nearest, 0, around.thin_contrast);
    ivec2 origin = ivec2(floor(vec2(pixel) + 0.5 + shift));
    recollection past = recollection(vec4(0), 0, 0);
    float distance = around.own_distance;
    if (parameters.exposure_change > 0 && moved.distance >= 0 && holds(parameters.history.light, origin)) {
        pixel_track before = unpack_track(PAIR_AT(moved_to(parameters.history.light, parameters.past_tracks), origin));
        past = trust(recall(vec2(pixel) + shift), before, around, moved.distance, track);
        // An edge keeps to the nearer of its surfaces, or its circle of confusion would flicker.
        float held = max(details_at(parameters.history, origin).distance, around.nearest);
        if (held < distance && track.samples > 0)
            distance = 1 / mix(1 / held, 1 / distance, 1.0 / 32);
    }
    // Resampling the history blurs it, so a moving pixel favours the samples near its centre.
    float inside = max(abs(around.offset.x), abs(around.offset.y)) <= 0.5 ? 1 : 0;
    float weight = mix(inside, 2.2 * exp2(-10 * dot(around.offset, around.offset)), min(length(shift) * 8, 1.0));
    float stand_in = max(1 - track.samples / 2, 0.0), total = max(track.samples + weight + stand_in, 1e-6);
    vec4 color = (past.color * track.samples + around.own * weight + around.smoothed * stand_in) / total;
    float peak = mix(around.own_peak, past.peak, track.samples / total);
    track.samples = min(track.samples + weight + stand_in / 4, SAMPLES_AT_REST);

    vec4 light = expand(parameters.curve, from_ycocg(color));
    float gain = peak / max(brightest(light.rgb), 1e-20);
    // Near the flat end of the curve, the least overshoot would be a flash.
    light.rgb *=
        min(max(gain, (parameters.curve.knee + 4 * parameters.curve.room) / brightest(light.rgb + 1e-20)), 1.0);
    store_pixel(parameters.target, pixel, light, pixel_details(distance, min(gain, MAX_GAIN)));
    PAIR_AT(moved_to(parameters.target.light, parameters.tracks), pixel) = pack_track(track);
}
