// Following a ray through the layers of cloud. There is no random offset, so no noise: each step integrates the density
// exactly for a field that is linear along it, which also leaves no bands.
#include "sky/air_table.glsl"
#include "sky/atmosphere.glsl"
#include "sky/cloud_shape.glsl"

const int MOST_CLOUD_STEPS = 160, CLOUD_LIGHT_STEPS = 5;
const float OPAQUE_CLOUD = 0.02; // a ray ends at this clearness

// Light is already multiplied by the opacity, and has not yet passed through the air in front.
struct cloud_layer {
    vec3 light;
    float opacity, distance;
};

// What lights a cloud on one ray.
struct cloud_lighting {
    vec3 low_sun, high_sun, sky, ground;
    float cosine; // between the ray and the light
};

vec3 light_on_cloud(vec3 position)
{
    vec4 place = place_above_ground(sky.air.eye_height, position);
    return sky.clouds.light.irradiance * transmittance_to_space(place.w, dot(place.xyz, sky.clouds.light.direction));
}

// The optical depth towards the light, by steps that grow, and the field at the first of them.
float depth_to_light(vec3 position, float detail, float softness)
{
    float depth = 0, reached = 0, size = 0.05;
    for (int i = 0; i < CLOUD_LIGHT_STEPS; i++) {
        vec2 field = cloud_field(position + sky.clouds.light.direction * (reached + size / 2), i < 2 ? detail : 0);
        depth += size * clamp(min(field.x, field.y) / (softness + size * 0.4) + 0.1, 0.0, 1.0);
        reached += size;
        size *= 2.3;
    }
    return depth * sky.clouds.extinction;
}

// Light that is scattered once makes the silver lining. What is scattered often spreads evenly and reaches deeper.
vec3 cloud_radiance(cloud_lighting lit, vec3 position, float detail, float softness)
{
    float depth = depth_to_light(position, detail, softness);
    float height = height_from_eye(position) - sky.clouds.base, up = clamp(height / sky.clouds.thickness, 0.0, 1.0);
    float once = mix(scattering_phase(lit.cosine, 0.55), scattering_phase(lit.cosine, 0.88), 0.3) * exp(-depth * 0.7);
    float often = 0.115 * exp(-depth * 0.2) + (0.07 + 0.02 * lit.cosine) / (1 + depth * 0.09);
    // The field above tells how much cloud hides the sky, and is greater in the creases between billows.
    float above = cloud_field(position + vec3(0, 0.22, 0), 0).x;
    float open = 1 - 0.75 * smoothstep(-0.3, 0.55, above);
    return mix(lit.low_sun, lit.high_sun, sqrt(up)) * (once * 0.6 + often * mix(0.55, 1, open)) + lit.sky * open +
           lit.ground * (0.45 * (1 - up));
}

// The mean of clamp(x, 0, 1) as x goes from `from` to `to`.
float mean_ramp(float from, float to)
{
    vec2 ends = vec2(from, to), ramp = clamp(ends, 0.0, 1.0), areas = ramp * (ends - ramp / 2);
    return abs(to - from) < 1e-3 ? ramp.x : (areas.y - areas.x) / (to - from);
}

// Where the ray is between the base and the tops.
vec2 cumulus_span(vec3 origin, vec3 ray)
{
    vec2 span = span_below(origin, ray, sky.clouds.base + sky.clouds.thickness);
    vec2 beneath = span_below(origin, ray, sky.clouds.base);
    if (beneath.x > 0)
        span.y = beneath.x;
    else if (beneath.y > 0)
        span.x = beneath.y;
    return clamp(span, 0.0, CLOUD_REACH);
}

// `spread` is the angle between neighbouring rays.
cloud_layer trace_cumulus(vec3 origin, vec3 ray, float spread, float step_scale, cloud_lighting lit)
{
    vec2 span = cumulus_span(origin, ray);
    if (span.y <= span.x)
        return cloud_layer(vec3(0), 0, 0);
    vec3 entry = origin + ray * span.x;
    entry.y += sky.clouds.base - height_from_eye(entry);
    lit.low_sun = light_on_cloud(entry + vec3(0, 0.1, 0));
    lit.high_sun = light_on_cloud(entry + vec3(0, sky.clouds.thickness, 0));

    vec3 light = vec3(0);
    float clearness = 1, distances = 0, distance = span.x, size = 0, before = 0;
    for (int i = 0; i < MOST_CLOUD_STEPS && distance - size < span.y && clearness > OPAQUE_CLOUD; i++) {
        float width = distance * spread, detail = 1 - smoothstep(0.03, 0.15, width), softness = 0.07 + 1.5 * width;
        vec2 fields = cloud_field(origin + ray * distance, detail);
        float field = min(fields.x, fields.y) / softness,
              depth = mean_ramp(before, field) * size * sky.clouds.extinction;
        if (depth > 0) {
            // The light is taken where the step's share of it comes from: soon after the ray enters the cloud.
            vec2 inside = vec2(before < 0 ? before / (before - field) : 0, field < 0 ? before / (before - field) : 1);
            float source = distance - size * (1 - mix(inside.x, inside.y, (before < 0 ? 1.3 : 1) / (2 + depth * 0.4)));
            float weight = clearness * (1 - exp(-depth));
            light += cloud_radiance(lit, origin + ray * source, detail, softness) * weight;
            distances += source * weight;
            clearness -= weight;
        }
        before = field;
        size = max(-fields.x * 0.5, (0.022 + distance * 0.004) * (2.2 - 1.2 * clearness) * step_scale);
        distance += size;
    }
    float covered = max(1 - clearness, 1e-6), opacity = min((1 - clearness) / (1 - OPAQUE_CLOUD), 1.0);
    opacity *= 1 - smoothstep(0.5 * CLOUD_REACH, CLOUD_REACH, distances / covered);
    return cloud_layer(light * (opacity / covered), opacity, distances / covered);
}

// A sheet of fibres. Their pattern is read at three scales, each bent by the one before.
cloud_layer trace_cirrus(vec3 origin, vec3 ray, float spread, cloud_lighting lit)
{
    vec2 span = span_below(origin, ray, sky.clouds.cirrus_height);
    float distance = span.x > 0 ? span.x : span.y;
    if (distance <= 0 || distance >= AERIAL_REACH)
        return cloud_layer(vec3(0), 0, 0);
    vec3 position = origin + ray * distance;
    float slant = max(abs(ray.y + dot(position.xz, ray.xz) / PLANET_RADIUS), 0.04);
    float level = log2(distance * spread * inversesqrt(slant) * (WEATHER_SIDE / CIRRUS_PERIOD) + 1e-6);
    // Whole-number matrices keep the period.
    vec2 place = position.xz / CIRRUS_PERIOD + sky.clouds.cirrus_offset;
    vec4 broad = sample_pattern(sky.weather_image, place, level);
    vec4 strands =
        sample_pattern(sky.weather_image, mat2(2, -3, 1, 6) * place + broad.y * vec2(0.01, 0.04), level + 2.5);
    vec4 hairs = sample_pattern(sky.weather_image,
                                mat2(5, -14, 2, 23) * place + vec2(0, broad.y * 0.16 + strands.y * 0.03), level + 4.3);
    float amount = max(broad.z * 0.85 + strands.w * 0.5 + hairs.w * 0.2 - sky.clouds.cirrus_threshold + 0.5, 0.0);
    float depth = 0.085 * amount * amount / (1 + 0.4 * amount) * inversesqrt(slant);
    float opacity = (1 - exp(-depth)) * (1 - smoothstep(0.3 * AERIAL_REACH, AERIAL_REACH, distance));
    float phase = 0.12 + 0.3 * scattering_phase(lit.cosine, 0.7);
    return cloud_layer((light_on_cloud(position) * phase + lit.sky) * opacity, opacity, distance);
}

// The mean of the sky above a cloud, and the ground below it.
cloud_lighting surround_clouds(vec3 ray)
{
    vec3 sky_light = vec3(0), ground = vec3(0), level = unit(vec3(ray.x, 0, ray.z));
    for (int i = 0; i < 4; i++) {
        vec3 glow =
            air_to_space(i < 2 ? level * (i == 0 ? 0.93 : -0.93) + vec3(0, 0.36, 0) : vec3(0, 5 - 2 * i, 0)).glow;
        if (i < 3)
            sky_light += glow / 3;
        else
            ground = glow;
    }
    return cloud_lighting(vec3(0), vec3(0), sky_light, ground, dot(ray, sky.clouds.light.direction));
}

// Both layers, as they look through the air. What is behind them is to be multiplied by one minus the opacity.
cloud_layer trace_clouds(vec3 origin, vec3 ray, float spread, float step_scale)
{
    cloud_layer seen = cloud_layer(vec3(0), 0, 0);
    if (ray.y < 0 && origin.y < min(sky.clouds.base, sky.clouds.cirrus_height) - 0.7)
        return seen;
    cloud_lighting lit = surround_clouds(ray);
    for (int i = 0; i < 2 && seen.opacity < 1; i++) {
        cloud_layer layer = cloud_layer(vec3(0), 0, 0);
        if (i == 0 && (SKY & SKY_CUMULUS) != 0)
            layer = trace_cumulus(origin, ray, spread, step_scale, lit);
        if (i == 1 && (SKY & SKY_CIRRUS) != 0)
            layer = trace_cirrus(origin, ray, spread, lit);
        if (layer.opacity > 0) {
            air_column air = air_over(ray, layer.distance);
            float share = layer.opacity * (1 - seen.opacity);
            seen.light += (layer.light * air.clearness + air.glow * layer.opacity) * (1 - seen.opacity);
            seen.distance = mix(seen.distance, layer.distance, share / (seen.opacity + share));
            seen.opacity += share;
        }
    }
    return seen;
}
