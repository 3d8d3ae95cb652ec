// Following a ray through the layers of cloud. There is no random offset, so no noise: each step integrates the density
// exactly for a field that is linear along it, which also leaves no bands.
#include "sky/air_table.glsl"
#include "sky/atmosphere.glsl"
#include "sky/cloud_shape.glsl"

const int MOST_CLOUD_STEPS = 200, MOST_PORTIONS = 20, CLOUD_LIGHT_STEPS = 5;
const float PORTION = 0.25;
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

// 1 if both small patterns show in a ray of that width, 0.5 if only the coarser does, and 0 if neither.
float cloud_detail(float width)
{
    return 1 - (smoothstep(0.008, 0.025, width) + smoothstep(0.04, 0.15, width)) / 2;
}

// Light that is scattered once makes the silver lining. What is scattered often spreads evenly and reaches deeper.
vec3 cloud_radiance(cloud_lighting lit, vec3 position, float width)
{
    // Steps towards the light grow. One more look, straight up, tells how much cloud hides the sky.
    float depth = 0, reached = 0, size = 0.04, above = 0, detail = min(cloud_detail(width), 0.5);
    for (int i = 0; i <= CLOUD_LIGHT_STEPS; i++) {
        vec3 offset = i < CLOUD_LIGHT_STEPS ? sky.clouds.light.direction * (reached + size / 2) : vec3(0, 0.2, 0);
        cloud_sample it = cloud_at(position + offset, i < 2 || i == CLOUD_LIGHT_STEPS ? detail : 0, width + size * 0.3);
        if (i < CLOUD_LIGHT_STEPS)
            depth += size * clamp(it.density + 0.1, 0.0, 1.0) * sky.clouds.extinction;
        above = it.body;
        reached += size;
        size *= 2.5;
    }
    float up = clamp((height_from_eye(position) - sky.clouds.base) / sky.clouds.thickness, 0.0, 1.0);
    float once = mix(scattering_phase(lit.cosine, 0.55), scattering_phase(lit.cosine, 0.88), 0.3) * exp(-depth * 0.7);
    float often = (0.14 - 0.015 * lit.cosine) * exp(-depth * 0.28) + 0.07 / (1 + depth * 0.11);
    float open = 1 - 0.5 * smoothstep(-0.25, 0.3, above) - 0.4 * clamp(above / CLOUD_CORE, 0.0, 1.0);
    vec3 sun = mix(lit.low_sun, lit.high_sun, sqrt(up)) * (once * 0.6 + often * mix(0.35, 1, open));
    // In a closed layer, light that enters the tops has no way out but up or down.
    vec3 seeping =
        lit.high_sun * (sky.air.overcast * max(sky.clouds.light.direction.y, 0.0) * (0.19 - 0.15 * max(above, 0.0)));
    return sun + seeping * sky.air.overcast + lit.sky * (open * (1 + 0.12 * sky.air.fill)) +
           lit.ground * ((0.25 + 0.6 * open) * (1 - up));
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

// A ray on its way through the cumulus.
struct cloud_march {
    float distance, size, density; // of the next look, of the step up to it, and at the last look
    float clearness;
    float unlit, unlit_distances; // opacity that is not yet lit, and that times where it is
    float source;                 // where the last of that is
    int steps;
};

void step_through_cloud(inout cloud_march march, vec3 position, float width, float step_scale)
{
    cloud_sample it = cloud_at(position, cloud_detail(width), 1.5 * width);
    float least =
        (0.018 + march.distance * (0.004 + march.distance * 1e-4)) * (2.5 - 1.5 * march.clearness) * step_scale;
    march.steps++;
    // A stride that ends in a cloud is taken again, half as long.
    if (it.density > 0 && march.size > 1.5 * least) {
        march.size /= 2;
        march.distance -= march.size;
        return;
    }
    float before = march.density, depth = mean_ramp(before, it.density) * march.size * sky.clouds.extinction;
    if (depth > 0) {
        // Most of a step's light comes from soon after the ray enters the cloud.
        float crossing = before / (before - it.density), weight = march.clearness * (1 - exp(-depth));
        float along = mix(before < 0 ? crossing : 0, it.density < 0 ? crossing : 1, 1.15 / (2 + depth * 0.4));
        march.source = march.distance - march.size * (1 - along);
        march.unlit += weight;
        march.unlit_distances += weight * march.source;
        march.clearness -= weight;
    }
    march.density = it.density;
    march.size = max(max(-it.body * 0.5, -it.body - 0.25), least);
    march.distance += march.size;
}

// `spread` is the angle between neighbouring rays. Lighting costs many steps, so opacity is gathered into a few equal
// portions, each lit once at its mean distance. Neighbouring rays then also do their lighting together. A gap ends a
// portion, whose mean would else lie in clear air.
cloud_layer trace_cumulus(vec3 origin, vec3 ray, float spread, float step_scale, cloud_lighting lit)
{
    vec2 span = cumulus_span(origin, ray);
    if (span.y <= span.x)
        return cloud_layer(vec3(0), 0, 0);
    vec3 entry = origin + ray * span.x;
    entry.y += sky.clouds.base - height_from_eye(entry);
    lit.low_sun = light_on_cloud(entry + vec3(0, 0.1, 0));
    lit.high_sun = light_on_cloud(entry + vec3(0, sky.clouds.thickness, 0));

    cloud_march march = cloud_march(span.x, 0, 0, 1, 0, 0, 0, 0);
    vec3 light = vec3(0);
    float covered = 1e-6, distances = 0;
    for (int portion = 0; portion < MOST_PORTIONS; portion++) {
        while (march.unlit < PORTION && march.steps < MOST_CLOUD_STEPS && march.clearness > OPAQUE_CLOUD &&
               march.distance - march.size < span.y && (march.unlit == 0 || march.density > 0))
            step_through_cloud(march, origin + ray * march.distance, march.distance * spread, step_scale);
        if (march.unlit == 0)
            break;
        float weight = min(march.unlit, PORTION), left = march.unlit - weight;
        float distance = (march.unlit_distances - left * march.source) / weight;
        light += cloud_radiance(lit, origin + ray * distance, distance * spread) * weight;
        distances += distance * weight;
        covered += weight;
        march.unlit = left;
        march.unlit_distances = left * march.source;
    }
    float opacity = min((1 - march.clearness) / (1 - OPAQUE_CLOUD), 1.0);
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
    float phase = 0.13 + 0.2 * scattering_phase(lit.cosine, 0.65);
    return cloud_layer((light_on_cloud(position) * phase + lit.sky) * opacity, opacity, distance);
}

// Looks at the sky ahead, behind and straight up, and then at the ground.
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
            air_column air = air_over(ray, layer.distance * 1.25);
            float share = layer.opacity * (1 - seen.opacity);
            seen.light += (layer.light * air.clearness + air.glow * layer.opacity) * (1 - seen.opacity);
            seen.distance = mix(seen.distance, layer.distance, share / (seen.opacity + share));
            seen.opacity += share;
        }
    }
    return seen;
}
