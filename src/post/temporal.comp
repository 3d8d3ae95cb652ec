// Adds this frame's sample to what each pixel has seen, at the target's size.
//
// A pixel takes the mean of the samples that fall in it, as a still does. Its history is bounded by the colours around
// it, and dropped where a nearer surface has moved away or the light has changed.
//
// It waits for memory only twice: for the workgroup's samples, and for the pixel's history.
#version 460
#include "geometry/screen.glsl"
#include "post/planes.glsl"

#include "geometry/gbuffer.glsl"
#include "post/averaging.glsl"
#include "post/history.glsl"

layout(constant_id = 1) const bool HAS_UNREST = false;
layout(constant_id = 2) const bool IS_OPAQUE = false; // every sample is covered, so alpha needs no work

PARAMETERS(temporal_parameters);
READ_ARRAY(2, uvec2, radiance);
READ_ARRAY(3, float, distances);
READ_ARRAY(4, uvec2, motion);
READ_ARRAY(14, float, unrest);

const float SAMPLES_IN_MOTION = 6, DEPTH_TOLERANCE = 0.03;
// More would let a glint that few samples catch make the bloom twinkle.
const float MAX_GAIN = 64;

#define PAST(name) moved_to(parameters.target, parameters.past.name)
#define NEXT(name) moved_to(parameters.target, parameters.next.name)

// The samples around the workgroup's pixels.
const ivec2 PATCH = ivec2(POST_GROUP_WIDTH, POST_GROUP_HEIGHT) + 2;
const int PATCH_SIZE = PATCH.x * PATCH.y, GROUP_SIZE = int(POST_GROUP_WIDTH * POST_GROUP_HEIGHT);
shared vec4 patch_colors[PATCH_SIZE]; // compressed
shared uvec2 patch_radiance[PATCH_SIZE], patch_motion[PATCH_SIZE];
shared float patch_distances[PATCH_SIZE];

vec4 with_known_alpha(vec4 color, float alpha)
{
    return vec4(color.rgb, IS_OPAQUE ? alpha : color.a);
}

pixel_ramp with_known_alpha(pixel_ramp it)
{
    return pixel_ramp(with_known_alpha(it.mean, 1), with_known_alpha(it.along, 0), with_known_alpha(it.across, 0));
}

// In the tile, where whole numbers are halfway between samples.
vec2 drawn_place(ivec2 pixel)
{
    return (vec2(pixel) + 0.5 - vec2(size_of(parameters.target)) / 2) * parameters.scale +
           vec2(view.picture_width, view.picture_height) / 2 - vec2(view.left, view.top) - view.jitter;
}

uint drawn_index(ivec2 place)
{
    return pixel_index(clamp(place, ivec2(0), ivec2(view.width, view.height) - 1));
}

// An invocation takes two samples, and asks for both before it needs either.
void fill_patch(ivec2 corner)
{
    uvec4 words[2];
    float sample_distances[2];
    [[unroll]] for (int turn = 0; turn < 2; turn++) {
        int i = min(int(gl_LocalInvocationIndex) + turn * GROUP_SIZE, PATCH_SIZE - 1);
        uint index = drawn_index(corner + ivec2(i % PATCH.x, i / PATCH.x));
        words[turn] = uvec4(radiance[index], motion[index]);
        sample_distances[turn] = distances[index];
    }
    [[unroll]] for (int turn = 0; turn < 2; turn++) {
        int i = int(gl_LocalInvocationIndex) + turn * GROUP_SIZE;
        if (i < PATCH_SIZE) {
            patch_colors[i] = compress(with_known_alpha(unpack_radiance(words[turn].xy), 1));
            patch_radiance[i] = words[turn].xy;
            patch_motion[i] = words[turn].zw;
            patch_distances[i] = sample_distances[turn];
        }
    }
}

// The 3x3 samples around a pixel.
struct neighbourhood {
    int middle, nearest_index; // in the patch
    vec2 offset;               // of the middle from the pixel's centre, in drawn pixels
    float nearest;
    bool is_solid; // as in pixel_track
    vec4 low, high, mean, deviation;
    float thin_contrast;
};

ivec2 neighbour(int number)
{
    return ivec2(number % 3, number / 3) - 1;
}

int patch_index(neighbourhood around, int number)
{
    return around.middle + neighbour(number).y * PATCH.x + neighbour(number).x;
}

float ridge(float before, float middle, float after)
{
    return middle - clamp(middle, min(before, after), max(before, after));
}

float stronger(float a, float b)
{
    return abs(a) > abs(b) ? a : b;
}

// All but the colours.
neighbourhood look_around(vec2 place)
{
    ivec2 middle = clamp(ivec2(place), ivec2(1), PATCH - 2);
    neighbourhood it = neighbourhood(middle.y * PATCH.x + middle.x, 0, 0.5 - fract(place), 2 * NO_SURFACE, false,
                                     vec4(1e9), vec4(0), vec4(0), vec4(0), 0);
    [[unroll]] for (int i = 0; i < 9; i++) {
        float distance = patch_distances[patch_index(it, i)];
        it.nearest_index = distance < it.nearest ? patch_index(it, i) : it.nearest_index;
        it.nearest = min(it.nearest, distance);
    }
    int count = 0;
    [[unroll]] for (int i = 0; i < 9; i++)
        count += int(patch_distances[patch_index(it, i)] < it.nearest * (1 + DEPTH_TOLERANCE / 2));
    it.is_solid = count > 4;
    return it;
}

void measure_colors(inout neighbourhood it)
{
    float peaks[9];
    [[unroll]] for (int i = 0; i < 9; i++) {
        vec4 color = patch_colors[patch_index(it, i)];
        it.low = min(it.low, color);
        it.high = max(it.high, color);
        it.mean += color;
        it.deviation += color * color;
        peaks[i] = brightest(color.rgb);
    }
    it.mean /= 9;
    it.deviation = sqrt(max(it.deviation / 9 - it.mean * it.mean, 0.0));
    it.thin_contrast = stronger(ridge(peaks[3], peaks[4], peaks[5]), ridge(peaks[1], peaks[4], peaks[7]));
}

vec4 smoothed(neighbourhood around)
{
    vec4 sum = vec4(0);
    float total = 0;
    for (int i = 0; i < 9; i++) {
        vec2 offset = around.offset + neighbour(i);
        float weight = exp2(-4 * dot(offset, offset));
        sum += patch_colors[patch_index(around, min(i, 8))] * weight;
        total += weight;
    }
    return sum / total;
}

// Of the four pixels around where this one was, and of the nearest of them. It is garbage if there is no history.
struct packed_history {
    uvec2 means[4], slopes[4], details[4];
    uvec2 nearest_track, nearest_details;
};

packed_history fetch_history(ivec2 first, ivec2 nearest)
{
    packed_history it;
    [[unroll]] for (int i = 0; i < 4; i++) {
        ivec2 from = first + ivec2(i & 1, i >> 1);
        it.means[i] = PAIR_AT(PAST(means), from);
        it.slopes[i] = PAIR_AT(PAST(slopes), from);
        it.details[i] = PAIR_AT(PAST(details), from);
    }
    it.nearest_track = PAIR_AT(PAST(tracks), nearest);
    it.nearest_details = PAIR_AT(PAST(details), nearest);
    return it;
}

pixel_ramp recall(packed_history history, vec2 fraction, out vec3 true_light)
{
    pixel_ramp ramps[4];
    true_light = vec3(0);
    [[unroll]] for (int i = 0; i < 4; i++) {
        ramps[i] = unpack_slopes(unpack_radiance(history.means[i]), history.slopes[i]);
        true_light += unpack_radiance(history.details[i]).rgb * bilinear_weight(ivec2(i & 1, i >> 1), fraction);
    }
    pixel_ramp ramp = slide(slide(ramps[0], ramps[1], fraction.x), slide(ramps[2], ramps[3], fraction.x), fraction.y);
    ramp = with_known_alpha(ramp);
    // As a difference, since a mean may be a colour that the curve never gives.
    if (parameters.exposure_change != 1) {
        vec4 light = expand(ramp.mean, true_light);
        ramp.mean += compress(light * vec4(vec3(parameters.exposure_change), 1)) - compress(light);
    }
    true_light *= parameters.exposure_change;
    return ramp;
}

// Sets how many samples the history is worth, and narrows or widens the range that it must keep to.
void judge(pixel_track before, float expected_distance, inout neighbourhood around, inout pixel_track track)
{
    float slip = slip_between(before, track), speed = length(track.shift);
    bool was_nearer = before.nearest < (1 - DEPTH_TOLERANCE) * expected_distance;
    float uncovered = !was_nearer ? 0 : before.is_solid ? 1 : smoothstep(0.5, 1.0, slip);
    float doubt = max(smoothstep(0.25, 1.0, slip), min(speed / 32, 1.0));
    float thin = before.thin_contrast * (1 - max(doubt, uncovered));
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

// Draws the history towards the mean until it is in range. Clamping each channel alone would make up new hues.
pixel_ramp bounded(pixel_ramp past, neighbourhood around)
{
    vec3 away = past.mean.rgb - around.mean.rgb, span = around.high.rgb - around.low.rgb;
    vec3 room = mix(around.mean.rgb - around.low.rgb, around.high.rgb - around.mean.rgb, greaterThan(away, vec3(0)));
    past.mean.rgb = around.mean.rgb + away / max(brightest(abs(away) / (room + 0.05 * brightest(span) + 1e-9)), 1.0);
    return within(past, around.low, around.high);
}

// A step of least squares towards the pixel's own sample. Those around it stand in while there is little history.
pixel_ramp learn(pixel_ramp past, neighbourhood around, inout float samples, out float past_share)
{
    vec2 offset = around.offset / parameters.scale;
    float weight = max(abs(offset.x), abs(offset.y)) <= 0.5 ? 1 : 0;
    float stand_in = max(1 - samples / 2, 0.0), total = samples + weight + stand_in;
    past_share = samples / total;
    samples = min(samples + weight + stand_in / 4, MOST_SAMPLES);
    past.along *= 1 - stand_in;
    past.across *= 1 - stand_in;
    vec4 own = patch_colors[around.middle];
    vec4 miss = (own - past.mean - past.along * offset.x - past.across * offset.y) * weight, change = miss;
    if (stand_in > 0)
        change += (smoothed(around) - past.mean) * stand_in;
    vec2 lever = offset * (12 * (1 - stand_in) / max(total, SAMPLES_IN_MOTION));
    return within(pixel_ramp(past.mean + change / total, past.along + miss * lever.x, past.across + miss * lever.y),
                  min(around.low, own), max(around.high, own));
}

// The share of its light that a colour keeps when it is bounded, roughly: highlights near 1 stand for much more.
float share_kept(vec4 before, vec4 after)
{
    vec2 peaks = vec2(brightest(before.rgb), brightest(after.rgb)) + 1e-20;
    if (TONE_CURVE != TONEMAP_NONE)
        peaks /= max(1 - peaks, 1e-4);
    return min(peaks.y / peaks.x, 1.0);
}

// An edge keeps to the nearer of its surfaces, or its circle of confusion would flicker.
vec2 steady_confusions(float now, float nearest, pixel_details past)
{
    float held = max(past.least_confusion, confusion_at(parameters.lens, nearest));
    return vec2(min(mix(held, now, 1 / MOST_SAMPLES), now), mix(past.mean_confusion, now, 0.125));
}

// Sprites do not move with the history, so those that have left the pixels that it comes from count too.
float unrest_between(ivec2 pixel, vec2 shift)
{
    float most = unrest[drawn_index(ivec2(floor(drawn_place(pixel))))];
    [[unroll]] for (int i = 0; i < 4; i++) {
        ivec2 corner = ivec2(i & 1, i >> 1);
        float there = unrest[drawn_index(ivec2(floor(drawn_place(pixel + ivec2(floor(shift)) + corner))))];
        most = max(most, there * min(32 * bilinear_weight(corner, fract(shift)), 1.0));
    }
    return most;
}

void resolve(ivec2 pixel, ivec2 patch_corner)
{
    vec2 place = drawn_place(pixel);
    neighbourhood around = look_around(place - patch_corner);
    pixel_motion moved = unpack_motion(patch_motion[around.nearest_index]);
    bool has_past = parameters.exposure_change > 0; // without one, nothing of the last frame may show
    // Rounding in the motion of what holds still would slowly blur it.
    vec2 shift = !has_past || length(moved.shift) < 0.004 ? vec2(0) : moved.shift / parameters.scale;
    ivec2 origin = pixel + ivec2(round(shift));
    packed_history history = fetch_history(pixel + ivec2(floor(shift)), origin);
    float kept = HAS_UNREST && has_past ? 1 - unrest_between(pixel, shift) : 1;
    measure_colors(around);
    pixel_track track =
        pixel_track(shift, around.nearest, 0, luminance(around.mean.rgb), around.thin_contrast, around.is_solid);
    pixel_ramp ramp = pixel_ramp(vec4(0), vec4(0), vec4(0));
    vec2 confusions = vec2(confusion_at(parameters.lens, patch_distances[around.middle]));
    float past_share;
    vec3 past_light = vec3(0);
    if (has_past && moved.distance >= 0 && holds(parameters.target, origin)) {
        judge(unpack_track(history.nearest_track), moved.distance, around, track);
        // What enters the picture has only the edge's history.
        if (!holds(parameters.target, pixel + ivec2(sign(shift) * ceil(abs(shift) - 0.25))))
            track.samples = min(track.samples, 1.0);
        pixel_ramp past = recall(history, fract(shift), past_light);
        ramp = bounded(past, around);
        past_light *= share_kept(past.mean, ramp.mean);
        if (track.samples > 0 && parameters.lens.at_infinity > 0)
            confusions = steady_confusions(confusions.x, around.nearest, unpack_details(history.nearest_details));
    }
    // What is seen past an edge is moved with the edge, so its history soon goes stale.
    float parallax = distance(unpack_motion(patch_motion[around.middle]).shift, moved.shift) / parameters.scale;
    track.samples = min(track.samples, max(1 / max(parallax, 1e-3), 2.0));
    ramp = learn(ramp, around, track.samples, past_share);
    // Sprites have no motion vectors, and are already smooth.
    if (HAS_UNREST) {
        ramp = pixel_ramp(mix(patch_colors[around.middle], ramp.mean, kept), ramp.along * kept, ramp.across * kept);
        track.samples = mix(min(track.samples, 2.0), track.samples, kept * kept);
        past_share *= kept;
    }
    ramp = with_known_alpha(ramp);
    vec3 true_light = mix(unpack_radiance(patch_radiance[around.middle]).rgb, past_light, past_share);
    vec4 light = expand(ramp.mean, true_light);
    true_light *= min(MAX_GAIN * brightest(light.rgb) / max(brightest(true_light), 1e-20), 1.0);
    store_pixel(whole_picture(parameters.target, parameters.next.details), pixel, light,
                pixel_details(true_light, confusions.x, confusions.y));
    PAIR_AT(NEXT(means), pixel) = pack_radiance(ramp.mean);
    PAIR_AT(NEXT(slopes), pixel) = pack_slopes(ramp);
    PAIR_AT(NEXT(tracks), pixel) = pack_track(track);
}

void main()
{
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy + uvec2(parameters.area.left, parameters.area.top));
    ivec2 patch_corner = ivec2(floor(drawn_place(pixel - ivec2(gl_LocalInvocationID.xy)))) - 1;
    bool is_wanted = !is_spoiled() && gl_GlobalInvocationID.x < parameters.area.width &&
                     gl_GlobalInvocationID.y < parameters.area.height;
    fill_patch(patch_corner);
    barrier();
    if (is_wanted)
        resolve(pixel, patch_corner);
}
