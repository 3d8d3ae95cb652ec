// Adds this frame's sample to what each pixel has seen, at the target's size.
//
// A pixel takes the mean of the samples that fall in it, as a still does. Its history is bounded by the colours around
// it, and dropped where a nearer surface has moved away or the light has changed.
#version 460
#include "geometry/screen.glsl"
#include "post/planes.glsl"

#include "geometry/gbuffer.glsl"
#include "post/history.glsl"

PARAMETERS(temporal_parameters);
READ_ARRAY(2, uvec2, radiance);
READ_ARRAY(3, float, distances);
READ_ARRAY(4, uvec2, motion);

const float SAMPLES_IN_MOTION = 6;
// More would let a glint that few samples catch make the bloom twinkle.
const float MAX_GAIN = 64;

// The 3x3 samples around a pixel, compressed.
struct neighbourhood {
    vec4 own, smoothed, low, high, mean, deviation;
    vec2 offset; // of its own sample, in the target's pixels
    float own_peak, own_distance, nearest, thin_contrast;
    uint nearest_index;
};

float ridge(float before, float middle, float after)
{
    return middle - clamp(middle, min(before, after), max(before, after));
}

float stronger(float a, float b)
{
    return abs(a) > abs(b) ? a : b;
}

neighbourhood look_around(ivec2 pixel)
{
    vec2 place = (vec2(pixel) + 0.5 - vec2(size_of(parameters.target.light)) / 2) * parameters.scale +
                 vec2(view.picture_width, view.picture_height) / 2 - vec2(view.left, view.top) - view.jitter;
    ivec2 middle = ivec2(floor(place));
    vec2 offset = vec2(middle) + 0.5 - place;
    neighbourhood it = neighbourhood(vec4(0), vec4(0), vec4(1e9), vec4(0), vec4(0), vec4(0), offset / parameters.scale,
                                     0, 0, 2 * NO_SURFACE, 0, 0);
    float peaks[9], total = 0;
    [[unroll]] for (int i = 0; i < 9; i++) {
        ivec2 step = ivec2(i % 3, i / 3) - 1;
        uint index = pixel_index(clamp(middle + step, ivec2(0), ivec2(view.width, view.height) - 1));
        vec4 light = unpack_radiance(radiance[index]), color = compress(parameters.curve, light);
        float distance = distances[index], weight = exp2(-4 * dot(offset + step, offset + step));
        it.smoothed += color * weight;
        total += weight;
        it.low = min(it.low, color);
        it.high = max(it.high, color);
        it.mean += color / 9;
        it.deviation += color * color / 9;
        peaks[i] = brightest(color.rgb);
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
    it.thin_contrast = stronger(ridge(peaks[3], peaks[4], peaks[5]), ridge(peaks[1], peaks[4], peaks[7]));
    return it;
}

// `peak` is the brightest channel of the true light.
pixel_ramp recall(ivec2 pixel, vec2 shift, out float peak)
{
    plane slopes = moved_to(parameters.history.light, parameters.past_slopes);
    vec2 fraction = fract(shift);
    pixel_ramp ramps[4];
    peak = 0;
    [[unroll]] for (int i = 0; i < 4; i++) {
        ivec2 corner = ivec2(i & 1, i >> 1), from = pixel + ivec2(floor(shift)) + corner;
        vec4 light = light_at(parameters.history.light, from) * vec4(vec3(parameters.exposure_change), 1);
        ramps[i] = unpack_slopes(compress(parameters.curve, light), PAIR_AT(slopes, from));
        peak += brightest(light.rgb) * details_at(parameters.history, from).gain * bilinear_weight(corner, fraction);
    }
    return slide(slide(ramps[0], ramps[1], fraction.x), slide(ramps[2], ramps[3], fraction.x), fraction.y);
}

// Sets how many samples the history is worth, and narrows or widens the range that it must keep to.
void judge(pixel_track before, float expected_distance, inout neighbourhood around, inout pixel_track track)
{
    float slip = slip_between(before, track), speed = length(track.shift);
    float uncovered = before.nearest < 0.97 * expected_distance ? smoothstep(0.5, 1.0, slip) : 0;
    float doubt = max(smoothstep(0.25, 1.0, slip), min(speed / 32, 1.0)), thin = before.thin_contrast * (1 - doubt);
    track.thin_contrast = stronger(track.thin_contrast, 0.94 * thin);

    float usual = luminance(around.deviation.rgb) + abs(thin) / 2 + 0.02 * track.mean_luminance + 1e-4;
    float changed = smoothstep(1.0, 2.0, abs(track.mean_luminance - before.mean_luminance) / usual);
    float most = (SAMPLES_IN_MOTION + (MOST_SAMPLES - SAMPLES_IN_MOTION) / (1 + 100 * speed)) * parameters.scale;
    track.samples = min(before.samples, mix(most, 1, changed)) * (1 - uncovered);
    track.mean_luminance = mix(before.mean_luminance, track.mean_luminance, max(1 / (track.samples + 1), 0.125));

    around.low = mix(around.low, max(around.low, around.mean - 1.5 * around.deviation), doubt);
    around.high = mix(around.high, min(around.high, around.mean + 1.5 * around.deviation), doubt);
    around.low = max(around.low - vec4(vec3(0.6 * max(-thin, 0.0)), abs(thin)), 0.0);
    around.high += vec4(vec3(0.6 * max(thin, 0.0)), abs(thin));
    around.high.a = min(around.high.a, 1.0);
}

// A step of least squares towards the pixel's own sample. Those around it stand in while there is little history.
pixel_ramp learn(pixel_ramp past, neighbourhood around, inout float samples, out float past_share)
{
    float weight = max(abs(around.offset.x), abs(around.offset.y)) <= 0.5 ? 1 : 0;
    float stand_in = max(1 - samples / 2, 0.0), total = samples + weight + stand_in;
    past_share = samples / total;
    samples = min(samples + weight + stand_in / 4, MOST_SAMPLES);
    past.along *= 1 - stand_in;
    past.across *= 1 - stand_in;
    vec4 miss = (around.own - past.mean - past.along * around.offset.x - past.across * around.offset.y) * weight;
    vec2 lever = around.offset * (12 * (1 - stand_in) / max(total, SAMPLES_IN_MOTION));
    return pixel_ramp(past.mean + (miss + (around.smoothed - past.mean) * stand_in) / total,
                      past.along + miss * lever.x, past.across + miss * lever.y);
}

float expanded_peak(vec4 color)
{
    return max(brightest(expand(parameters.curve, color).rgb), 1e-20);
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
    vec2 shift = length(moved.shift) < 0.004 ? vec2(0) : moved.shift / parameters.scale;
    pixel_track track = pixel_track(shift, around.nearest, 0, luminance(around.mean.rgb), around.thin_contrast);
    ivec2 origin = pixel + ivec2(round(shift));
    pixel_ramp ramp = pixel_ramp(vec4(0), vec4(0), vec4(0));
    float distance = around.own_distance, past_peak = 0, past_share;
    if (parameters.exposure_change > 0 && moved.distance >= 0 && holds(parameters.history.light, origin)) {
        plane tracks = moved_to(parameters.history.light, parameters.past_tracks);
        judge(unpack_track(PAIR_AT(tracks, origin)), moved.distance, around, track);
        // What enters the picture has only the edge's history.
        if (!holds(tracks, pixel + ivec2(sign(shift) * ceil(abs(shift) - 0.25))))
            track.samples = min(track.samples, 1.0);
        pixel_ramp past = recall(pixel, shift, past_peak);
        ramp = within(past, around.low, around.high);
        past_peak *= min(expanded_peak(ramp.mean) / expanded_peak(past.mean), 1.0);
        // An edge keeps to the nearer of its surfaces, or its circle of confusion would flicker.
        float held = max(details_at(parameters.history, origin).distance, around.nearest);
        if (held < distance && track.samples > 0)
            distance = 1 / mix(1 / held, 1 / distance, 1 / MOST_SAMPLES);
    }
    ramp = within(learn(ramp, around, track.samples, past_share), min(around.low, around.own),
                  max(around.high, around.own));

    vec4 light = expand(parameters.curve, ramp.mean);
    float peak = max(brightest(light.rgb), 1e-20), true_peak = mix(around.own_peak, past_peak, past_share);
    // Near the flat end of the curve, the least overshoot would be a flash.
    light.rgb *= min(max(true_peak, parameters.curve.knee + 4 * parameters.curve.room) / peak, 1.0);
    store_pixel(parameters.target, pixel, light, pixel_details(distance, min(true_peak / peak, MAX_GAIN)));
    PAIR_AT(moved_to(parameters.target.light, parameters.tracks), pixel) = pack_track(track);
    PAIR_AT(moved_to(parameters.target.light, parameters.slopes), pixel) = pack_slopes(ramp);
}
