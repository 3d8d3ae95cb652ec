// The cumulus layer. A cloud is where a field is positive, and the field is about the distance to the cloud's surface,
// so a ray can stride through clear air. Positions are in kilometres from the eye.
#include "sky/sky_noise.glsl"

const float CLOUD_REACH = 90;
const float CLOUD_CORE = 0.9; // the field never exceeds this

// The planet is round, so distant clouds sink to the horizon.
float height_from_eye(vec3 position)
{
    return position.y + dot(position.xz, position.xz) / (2 * PLANET_RADIUS);
}

// The distances between which a ray is below that height from the eye; both negative if it never is.
vec2 span_below(vec3 origin, vec3 ray, float level)
{
    float bend = max(dot(ray.xz, ray.xz), 1e-6) / (2 * PLANET_RADIUS), gap = level - height_from_eye(origin);
    float slope = ray.y + dot(origin.xz, ray.xz) / PLANET_RADIUS, squared = slope * slope + 4 * bend * gap;
    if (squared <= 0)
        return vec2(-1);
    float far = -(slope + (slope < 0 ? -1 : 1) * sqrt(squared)) / 2;
    return vec2(min(far / bend, -gap / far), max(far / bend, -gap / far));
}

// How cloudy it is, in standard deviations, and a slow drift that keeps the billows from repeating.
vec2 weather_at(vec3 position)
{
    return sample_pattern(sky.weather_image, position.xz / WEATHER_PERIOD + sky.clouds.weather_offset, 0).xy;
}

// The field without billows: a dome over each cloudy patch, tucked in at its foot. `height` is above the base.
float cloud_dome(float cloudiness, float height)
{
    float inside = (cloudiness - sky.clouds.threshold) * 0.8, up = height / sky.clouds.thickness;
    float foot = max(1 - height / 0.25, 0.0);
    return inside / (1 + max(inside, 0.0) / CLOUD_CORE) - CLOUD_CORE * up * (0.45 + 0.55 * up) - 0.16 * foot * foot +
           0.12;
}

struct cloud_sample {
    float body;    // the field, before the flat base cuts it
    float density; // from 0 to 1, but not yet clamped
};

// `detail` is from 0 to 1. `blur` widens the cloud's fringe.
cloud_sample cloud_at(vec3 position, float detail, float blur)
{
    vec2 weather = weather_at(position);
    float height = height_from_eye(position) - sky.clouds.base;
    float dome = cloud_dome(weather.x, height), nearness = smoothstep(-0.6, -0.4, dome);
    if (nearness == 0)
        return cloud_sample(dome, dome / (0.1 + blur));
    vec2 billows = noise_volume(position / BILLOW_PERIOD + sky.clouds.billow_offset + vec3(0, weather.y * 0.2, 0));
    float body = dome + (billows.x - 0.62) * 0.75 * nearness;
    body = min(body, sky.clouds.thickness - height - 0.08);
    float base = height + 0.02 - 0.3 * (1 - billows.x) * billows.y;
    // Tops are puffy and firm. Undersides and stray shreds are ragged and misty.
    float firmness = smoothstep(0.1, 0.55, height + billows.y * 0.5 - 0.25) *
                     smoothstep(-0.1, 0.6, weather.x - sky.clouds.threshold);
    detail *= smoothstep(-0.3, -0.15, body);
    if (detail > 0) {
        vec3 place = position.zxy / DETAIL_PERIOD + sky.clouds.detail_offset + billows.y * vec3(0.5, 0.35, 0);
        vec2 fine = noise_volume(place);
        float bump = mix((fine.y - 0.5) * 1.3 + (0.6 - fine.x) * 0.6, fine.x - 0.6, firmness) * min(2 * detail, 1.0);
        if (detail > 0.5)
            bump += (noise_volume(place.yzx * 3).y - 0.5) * (2 * detail - 1) * mix(0.7, 0.4, firmness);
        body += bump * 0.28;
        base += bump * 0.16;
    }
    return cloud_sample(body, min(min(body, base), 4 * height) / (mix(0.3, 0.06, firmness) + blur));
}

// The share of the light from that direction that gets past the domes.
float cloud_shadow(vec3 position, vec3 to_light)
{
    float height = height_from_eye(position) - sky.clouds.base, cover = 0;
    for (int i = 0; i < 2; i++) {
        float level = sky.clouds.thickness * (0.12 + 0.2 * i);
        vec3 crossing = position + to_light * (max(level - height, 0.0) / max(to_light.y, 0.05));
        cover += smoothstep(-0.08, 0.3, cloud_dome(weather_at(crossing).x, max(level, height)));
    }
    return 1 - sky.clouds.shadow * (1 - exp(-cover * sky.clouds.extinction * 0.12));
}
