// What lies beyond the air: the sun, the moon, the stars and the Milky Way. `blur` is a pixel's width in radians.
#include "sky/sky_noise.glsl"

// The share of the pixel that a disc covers.
float disc_coverage(float angle, float radius, float blur)
{
    return clamp((radius - angle) / blur + 0.5, 0.0, 1.0) * min(4 * radius * radius / (blur * blur), 1.0);
}

// The limb is darker and redder, as the eye sees less deep there.
vec3 sun_disc(vec3 ray, float blur)
{
    float angle = distance(ray, sky.air.lights[0].direction), radius = sky.heavens.sun_radius;
    if (angle > radius + blur)
        return vec3(0);
    float facing = sqrt(max(1 - angle * angle / (radius * radius + 1e-12), 0.01));
    return sky.heavens.sun_radiance * pow(vec3(facing), vec3(0.4, 0.5, 0.65)) * disc_coverage(angle, radius, blur);
}

// The larger seas of the near side, as circles on the disc.
const vec3 LUNAR_SEAS[8] = {{-0.25, 0.54, 0.27}, {0.27, 0.45, 0.18}, {0.5, 0.15, 0.2},   {0.82, 0.29, 0.11},
                            {0.76, -0.14, 0.15}, {-0.7, 0.25, 0.3},  {-0.3, -0.3, 0.21}, {-0.55, -0.08, 0.2}};

float moon_albedo(vec3 normal)
{
    vec2 broad = noise_volume(normal * 0.4 + 0.3), fine = noise_volume(normal.zxy * 1.3);
    float sea = 0;
    for (int i = 0; i < LUNAR_SEAS.length(); i++) {
        vec2 offset = (normal.xy - LUNAR_SEAS[i].xy) / LUNAR_SEAS[i].z;
        sea += exp(-dot(offset, offset));
    }
    sea = smoothstep(0.1, 0.75, sea + (broad.y - 0.5) * 1.3 + (fine.y - 0.5) * 0.5);
    return mix(1, 0.5, sea) * (0.45 + 0.45 * fine.y + 0.3 * (1 - fine.x) + 0.3 * broad.y);
}

// Its light and coverage. Dust reflects by Lommel and Seeliger's law, so a full moon looks flat.
vec4 moon_disc(vec3 ray, float blur)
{
    vec3 center = sky.air.lights[1].direction;
    float angle = distance(ray, center), radius = sky.heavens.moon_radius;
    if (angle > radius + blur)
        return vec4(0);
    mat3 axes = mat3(cross(center, sky.heavens.moon_north), sky.heavens.moon_north, -center);
    vec2 place = ((ray - center) * axes).xy / max(max(radius, angle), 1e-9);
    vec3 normal = vec3(place, sqrt(max(1 - dot(place, place), 0.0)));
    float lit = max(dot(axes * normal, sky.heavens.sun_from_moon), 0.0), earthshine = 0.012;
    float reflected = min(2 * lit / (lit + normal.z + 0.05), 1.25) + earthshine;
    return vec4(sky.heavens.moon_radiance * moon_albedo(normal) * reflected, 1) * disc_coverage(angle, radius, blur);
}

// The faces of a cube are cut into cells, each with at most one star, which keeps clear of the cell's edges. A star is
// as wide as the pixels let it be without flickering. `share` of the cells have one.
vec3 star_layer(vec3 ray, uint cells, float share, float width)
{
    vec3 size = abs(ray);
    uint axis = size.x > max(size.y, size.z) ? 0 : size.y > size.z ? 1 : 2;
    ray = axis == 0 ? ray.yzx : axis == 1 ? ray.zxy : ray;
    vec2 cell = floor((ray.xy / abs(ray.z) * 0.5 + 0.5) * cells);
    uint seed = hash(((2 * axis + uint(ray.z < 0)) * cells + uint(cell.y)) * cells + uint(cell.x) + (cells << 20));
    vec4 random = unpackUnorm4x8(seed);
    vec3 star = vec3((cell + 0.2 + 0.6 * random.xy) * 2 / cells - 1, sign(ray.z));
    float stretch = inversesqrt(dot(star, star)), away = distance(ray, star * stretch);
    // Cells near the cube's corners are smaller, so fewer of them have a star.
    if (random.z >= share * stretch * stretch * stretch)
        return vec3(0);
    float brightness = pow(float((hash(seed) >> 16) + 400) / 65536, -0.75);
    vec3 tint = mix(vec3(1.35, 0.95, 0.55), vec3(0.75, 1, 1.45), sqrt(random.w));
    float room = 0.4 / cells * stretch * stretch;
    return tint * brightness * exp(-away * away / (2 * width * width)) * (1 - smoothstep(0.6 * room, room, away));
}

// `ray` is in galactic axes: X towards the centre, and Z towards the pole.
vec3 milky_way(vec3 ray)
{
    float clumps = noise_volume(ray * 0.8).y, grain = noise_volume(ray.yzx * 2.9).y;
    float core = exp(4 * (ray.x - 1)), across = ray.z / (0.1 + 0.08 * core);
    float rift = (ray.z + 0.3 * (clumps - 0.5) + 0.16 * (grain - 0.5)) / 0.04;
    float dust = exp(-rift * rift) * smoothstep(-0.4, 0.7, ray.x) * (0.45 + 0.7 * grain);
    return mix(vec3(0.7, 0.95, 1.35), vec3(0.95, 1, 1.1), core) * exp(-across * across) * (0.45 + 1.1 * core) *
           (0.25 + smoothstep(0.6, 1.35, clumps * 1.1 + grain * 0.8)) * max(1 - dust, 0.1);
}

vec3 starlight(vec3 ray, float blur)
{
    ray *= mat3(sky.heavens.galactic_center, cross(sky.heavens.galactic_pole, sky.heavens.galactic_center),
                sky.heavens.galactic_pole);
    // In a small picture a star has the same light over a wider pixel, within limits that keep it visible.
    float width = 0.55 * blur * max(view.picture_height / 1600.0, 1.0), peak = clamp(4.5e-4 / width, 0.1, 1.5);
    vec3 band = milky_way(ray), stars = vec3(0);
    for (int layer = 0; layer < 2; layer++)
        stars += star_layer(ray, layer == 0 ? 40 : 190, layer == 0 ? 0.9 : 0.22 + 1.2 * band.g, width) *
                 (layer == 0 ? 0.13 : 0.024);
    return (stars * peak + band * 0.03) * sky.heavens.starlight;
}

// The narrow peak of the haze's scattering, which the air table is too coarse for.
float aureole(vec3 ray, vec3 center, float radius)
{
    float falloff = radius / (radius + 0.6 * distance(ray, center) + 1e-9);
    return falloff * falloff * falloff;
}

// `clearness` is that of the air. Starlight is too faint for the eye to see it redden.
vec3 light_from_space(vec3 ray, float blur, vec3 clearness)
{
    vec4 moon = moon_disc(ray, blur);
    vec3 light = sun_disc(ray, blur) + moon.rgb +
                 sky.heavens.sun_glare * aureole(ray, sky.air.lights[0].direction, 2 * sky.heavens.sun_radius) +
                 sky.heavens.moon_glare * aureole(ray, sky.air.lights[1].direction, 2 * sky.heavens.moon_radius);
    light *= clearness;
    if (sky.heavens.starlight > 0)
        light += starlight(ray, blur) * clearness.g * (1 - moon.a);
    return light;
}
