// What a pixel remembers between temporal frames.

// Compressed colour and coverage as a linear function over the pixel. With the slopes, a history can be moved by a
// part of a pixel again and again, where a cubic filter would blur it. They are carried as moments are in Prather's
// advection scheme.
struct pixel_ramp {
    vec4 mean, along, across; // the slopes are along x and y, unless swapped
};

const float STEEPEST = 4; // times the mean

uvec2 pack_slopes(pixel_ramp it)
{
    vec4 scale = 1 / max(it.mean * STEEPEST, 1e-20);
    return uvec2(packSnorm4x8(it.along * scale), packSnorm4x8(it.across * scale));
}

pixel_ramp unpack_slopes(vec4 mean, uvec2 words)
{
    return pixel_ramp(mean, unpackSnorm4x8(words.x) * (mean * STEEPEST), unpackSnorm4x8(words.y) * (mean * STEEPEST));
}

// The closest ramp over a pixel that lies the share `f` of the way from the first to the second, with its slopes
// swapped.
pixel_ramp slide(pixel_ramp first, pixel_ramp second, float f)
{
    float g = 1 - f;
    vec4 of_first = first.mean + first.along * (f / 2), of_second = second.mean - second.along * (g / 2);
    return pixel_ramp(mix(of_first, of_second, f), mix(first.across, second.across, f),
                      first.along * (g * g * g) + second.along * (f * f * f) + (of_second - of_first) * (6 * f * g));
}

// Slopes may overshoot the range a little, as the ramp of a sharp edge must.
pixel_ramp within(pixel_ramp it, vec4 low, vec4 high)
{
    vec4 mean = clamp(it.mean, low, high), room = STEEPEST * min(mean - low, high - mean);
    vec4 scale = min(room * inversesqrt(it.along * it.along + it.across * it.across + 1e-20), 1.0);
    return pixel_ramp(mean, it.along * scale, it.across * scale);
}

struct pixel_track {
    vec2 shift;    // of the nearest surface around it, modulo SHIFT_PERIOD
    float nearest; // that surface's distance
    float samples;
    float mean_luminance; // of the samples around it, lately
    // The contrast of a detail thinner than a pixel that it has lately seen, which the next samples may all miss.
    // Negative for a dark one.
    float thin_contrast;
    bool is_solid; // the nearest surface took most of the samples, so the next ones cannot all miss it
};

const float SHIFT_PERIOD = 16, MOST_SAMPLES = 31;

uvec2 pack_track(pixel_track it)
{
    uvec2 shift = ivec2(round(it.shift * (256 / SHIFT_PERIOD))) & 255;
    int thin = int(sign(it.thin_contrast) * sqrt(min(abs(it.thin_contrast), 1.0)) * 127);
    return uvec2(packHalf2x16(vec2(0, it.mean_luminance)) | uint(it.is_solid) << 31 | shift.y << 8 | shift.x,
                 floatBitsToUint(max(it.nearest, 0.0)) >> 15 << 16 | uint(it.samples * 8 + 0.5) << 8 | thin & 255);
}

pixel_track unpack_track(uvec2 words)
{
    float root = float(int(words.y) << 24 >> 24) / 127;
    return pixel_track(vec2(uvec2(words.x, words.x >> 8) & 255) * (SHIFT_PERIOD / 256),
                       uintBitsToFloat(words.y >> 16 << 15), float(words.y >> 8 & 255) / 8,
                       abs(unpackHalf2x16(words.x).y), root * abs(root), words.x >> 31 != 0);
}

// How far the two have moved apart in a frame.
float slip_between(pixel_track before, pixel_track now)
{
    vec2 periods = (now.shift - before.shift) / SHIFT_PERIOD;
    return length(periods - round(periods)) * SHIFT_PERIOD;
}
