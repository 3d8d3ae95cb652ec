// The air, and its tables of transmittance and multiple scattering. After Hillaire, "A Scalable and Production Ready
// Sky and Atmosphere Rendering Technique", 2020. A ray is given by its height and by `rise`, the sine of its elevation.
#include "sky/sky_values.glsl"

UPDATE_ARRAY(1, vec3, optics);

struct air_sample {
    vec3 rayleigh, haze; // scattering
    vec3 extinction;
};

air_sample air_at(float height)
{
    vec3 rayleigh = sky.air.optics.rayleigh * RAYLEIGH_DENSITY(height),
         haze = sky.air.optics.haze * HAZE_DENSITY(height);
    return air_sample(rayleigh, haze * HAZE_ALBEDO, rayleigh + haze + sky.air.optics.ozone * OZONE_DENSITY(height));
}

// What a unit of scattering along a step sends to the step's start.
vec3 step_weight(vec3 extinction, float size)
{
    vec3 depth = extinction * size;
    return size * mix((1 - exp(-depth)) / depth, 1 - depth / 2, lessThan(depth, vec3(0.01)));
}

// The distances at which a ray enters and leaves the sphere at the height `level`; both negative if it misses.
vec2 cross_level(float height, float rise, float level)
{
    float nearest = -(PLANET_RADIUS + height) * rise;
    float squared = nearest * nearest - (height - level) * (2 * PLANET_RADIUS + height + level);
    return squared < 0 ? vec2(-1) : nearest + vec2(-1, 1) * sqrt(squared);
}

// The upward direction and the height at a position that is relative to a point at `height`.
vec4 place_above_ground(float height, vec3 position)
{
    position.y += PLANET_RADIUS + height;
    float radius = length(position);
    return vec4(position / radius, clamp(radius - PLANET_RADIUS, 0.0, AIR_HEIGHT));
}

float horizon_rise(float height)
{
    return -sqrt(height * (2 * PLANET_RADIUS + height)) / (PLANET_RADIUS + height);
}

// `uv` is from 0 at the first texel's centre to 1 at the last one's.
vec3 read_optics(uint start, uvec2 size, vec2 uv)
{
    vec2 place = clamp(uv, 0.0, 1.0) * (size - 1);
    uvec2 corner = min(uvec2(place), size - 2);
    vec2 share = place - corner;
    uint at = start + corner.y * size.x + corner.x;
    return mix(mix(optics[at], optics[at + 1], share.x), mix(optics[at + size.x], optics[at + size.x + 1], share.x),
               share.y);
}

// The share of a distant light that arrives. The planet's shadow has a soft edge, as the light is a disc.
vec3 transmittance_to_space(float height, float rise)
{
    float horizon = horizon_rise(height);
    vec2 uv = sqrt(vec2(max(rise - horizon, 0.0) / (1 - horizon), height / AIR_HEIGHT));
    return exp(-read_optics(0, uvec2(TRANSMITTANCE_WIDTH, TRANSMITTANCE_HEIGHT), uv)) *
           smoothstep(-0.006, 0.006, rise - horizon);
}

// The mean radiance of light that was already scattered, for a unit of irradiance. The table holds its logarithm, as it
// falls by orders of magnitude from one texel of twilight to the next.
vec3 scattered_light(float height, float rise)
{
    vec2 uv = vec2(0.5 + 0.5 * sign(rise) * sqrt(abs(rise)), sqrt(height / AIR_HEIGHT));
    return exp2(read_optics(SCATTERING_START, uvec2(SCATTERING_WIDTH, SCATTERING_HEIGHT), uv));
}
