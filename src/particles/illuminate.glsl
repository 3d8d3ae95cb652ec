// The light on a sprite, and the air in front of it. Both are taken once for the whole sprite, and neither depends on
// the tile that is being drawn.

const float FORWARD_SCATTERING = 0.3;

// The light that a puff sends to the viewer, and where it comes from, weighted by its brightness.
struct puff_light {
    vec3 sum, heading;
};

// Half of a puff faces a light, and it is brightest when that is behind it.
void add_source(inout puff_light light, vec3 irradiance, vec3 to_light, vec3 ray)
{
    vec3 radiance = irradiance * (2 * scattering_phase(dot(to_light, ray), FORWARD_SCATTERING));
    light.sum += radiance;
    light.heading += to_light * luminance(radiance);
}

// Several looks within the puff let it enter a shadow gradually.
float sunlit_share_of_puff(vec3 position, float radius)
{
    const uint LOOKS = 8;
    float sum = 0;
    for (uint i = 0; i < LOOKS; i++)
        sum +=
            sun_visibility_in_air(position + direction_at(1 - (2 * i + 1.0) / LOOKS, i * GOLDEN_RATIO) * (radius / 2));
    return sum / LOOKS;
}

void add_lamps(inout puff_light light, vec3 position, vec3 ray, float radius, vec2 center)
{
    // The tile's bins know nothing of what lies outside it.
    vec2 pixel = floor(center) - vec2(view.left, view.top);
    bool is_binned = pixel == clamp(pixel, vec2(0), vec2(view.width, view.height) - 1);
    bin_walk walk = walk_items_along(is_binned ? uvec2(pixel) : uvec2(0));
    lamp_arrival arrival;
    uint index = 0;
    for (uint turn = 0; is_binned ? next_item(walk, index) : (index = turn) < emitter.lamp_count; turn++)
        if (lamp_arrives(min(index, emitter.lamp_count - 1), position, vec3(0), 0, radius, arrival))
            add_source(light, arrival.irradiance, arrival.to_light, ray);
}

void light_sprite(inout sprite it, vec3 position, float radius)
{
    vec3 ray = view.orthographic != 0 ? view.forward : unit(position), normal = unit(vec3(0, 0.7, 0) - ray);
    float sunlit = (LIGHTS & LIGHT_SUN) == 0  ? 0
                   : emitter.is_shadowed != 0 ? sunlit_share_of_puff(position, radius)
                                              : 1;
    puff_light light = puff_light((LIGHTS & LIGHT_STUDIO) != 0
                                      ? studio_diffuse(to_camera(normal), sunlit)
                                      : ambient_diffuse(locate_ambient(position, -ray, -ray, normal, normal), normal),
                                  vec3(0));
    light.heading.y = luminance(light.sum) / 2;
    if ((LIGHTS & LIGHT_STUDIO) == 0 && sunlit > 0)
        add_source(light, lights.sun_irradiance * sun_filter(position) * sunlit, lights.sun_direction, ray);
    if (LAMPS != 0)
        add_lamps(light, position, ray, radius, it.center);
    it.color.rgb *= light.sum;
    vec2 rise = on_screen(light.heading) / max(luminance(light.sum), 1e-20);
    it.shading = packHalf2x16(vec2(dot(rise, it.axis), rise.y * it.axis.x - rise.x * it.axis.y));
}

// The air's own glow is added for each pixel, in particle_layer.comp.
vec3 clearness_to(vec3 position)
{
    vec3 ray = view.orthographic != 0 ? view.forward : unit(position);
    float size = dot(position, ray), height = position.y - ray.y * size;
    vec3 clearness = vec3(has_fog() ? exp(-even_fog_depth(height, ray.y, size)) : 1);
    if (has_sky())
        clearness *= air_over(ray, size * sky.kilometers_per_unit * sky.aerial_perspective).clearness;
    return clearness;
}
