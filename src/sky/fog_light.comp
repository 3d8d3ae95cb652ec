// Works out each cell's optical depth, and the radiance that it would have if it were opaque, times the exposure.
#version 460
#include "light/lights.glsl"

#include "sky/cloud_shape.glsl"
#include "sky/fog_grid.glsl"

layout(local_size_x = SKY_GROUP_SIDE, local_size_y = SKY_GROUP_SIDE) in;

WRITE_ARRAY(2, uvec2, cells);

// A factor on the density, with a mean of 1. It evens out where a step is too long to follow it.
float fog_banks(vec3 position, float size)
{
    float strength = sky.fog.noise * (1 - smoothstep(0.1, 0.5, size * sky.fog.noise_frequency));
    if (strength == 0)
        return 1;
    vec3 place = position * vec3(1, 2, 1) * sky.fog.noise_frequency + sky.fog.noise_offset;
    return 1 + strength * (2 * smoothstep(0.3, 0.7, noise_volume(place).y) - 1);
}

// `offset`, from 0 to 1, shifts the taps along the stretch.
float sunlit_share_of(vec3 from, vec3 to, float offset)
{
    float sum = 0;
    for (uint tap = 0; tap < sky.fog.taps; tap++)
        sum += sun_visibility_in_air(mix(from, to, (tap + offset) / sky.fog.taps));
    return sum / sky.fog.taps;
}

vec3 light_from_around(vec3 ray)
{
    // Irradiance from ahead and from above stands in for the phase function's integral.
    vec3 normal = normalize(ray * sky.fog.anisotropy + vec3(0, 1, 0));
    return (LIGHTS & LIGHT_STUDIO) != 0 ? studio_diffuse(to_camera(normal), 1) : distant_diffuse(normal);
}

void main()
{
    uvec2 count = fog_node_count() + 1, column = gl_GlobalInvocationID.xy, in_picture = column + first_fog_node();
    if (any(greaterThanEqual(column, count)) || is_spoiled())
        return;
    vec2 pixel = (in_picture - 0.5) * sky.fog.cell - vec2(view.left, view.top);
    uvec2 nearest_pixel = uvec2(clamp(pixel, vec2(0), vec2(view.width, view.height) - 1));
    vec3 ray = ray_through(pixel);
    // The four columns around any node, and the samples of a still, share out each stretch between them.
    uint quarter = (in_picture.x & 1) * 2 ^ (in_picture.y & 1) * 3;
    float offset = (quarter + (view.sample_index + 0.5) / view.sample_count) / 4;
    float cosine = dot(ray, lights.sun_direction);
    vec3 sunlight = lights.sun_irradiance * sky.fog.sunlight * scattering_phase(cosine, sky.fog.anisotropy);
    vec3 ambient = light_from_around(ray) * sky.fog.ambient_light;

    uint first = gl_GlobalInvocationID.z * FOG_SLICES_AT_ONCE;
    vec3 from = position_at(pixel, fog_slice_start(first));
    for (uint slice = first; slice < min(first + FOG_SLICES_AT_ONCE, sky.fog.slices); slice++) {
        vec3 to = position_at(pixel, fog_slice_start(slice + 1)), point = mix(from, to, offset);
        bool is_last = slice + 1 == sky.fog.slices;
        float size = distance(from, to), depth = even_fog_depth(from.y, ray.y, size);
        vec3 light = vec3(0);
        if (depth > 1e-6 || is_last) {
            depth *= fog_banks(point, size);
            light = ambient;
            float sunlit = (LIGHTS & LIGHT_SUN) == 0 ? 0 : is_last ? 1 : sunlit_share_of(from, to, offset);
            if ((SKY & SKY_CUMULUS) != 0 && sunlit > 0)
                sunlit *= cloud_shadow(point * sky.kilometers_per_unit, lights.sun_direction);
            light += sunlight * sunlit;
            if (!is_last)
                light += lamp_glow(point, ray, nearest_pixel, sky.fog.anisotropy, size / 6) * sky.fog.lamplight;
        }
        cells[(slice * count.y + column.y) * count.x + column.x] =
            pack_radiance(vec4(light * sky.fog.color * lights.exposure, depth));
        from = to;
    }
}
