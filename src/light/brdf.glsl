// How a surface reflects light. The model is glTF's.
//
// Reflection is GGX with Smith's height-correlated masking and Schlick's Fresnel. Light that bounces more than once
// among the microfacets is added back (Fdez-Aguera, "A Multiple-Scattering Microfacet Model for Real-Time Image-Based
// Lighting", 2019), and each layer gets only what those above it do not reflect, so no energy is lost or made.

const float COAT_REFLECTANCE = 0.04;

struct lit_point {
    vec3 position; // from the eye
    vec3 to_viewer;
    float uncertainty; // how far the drawn surface may lie from the source
    float noise;       // from 0 to 1
    surface it;
    float facing;
    // Fresnel's term head-on and at a grazing angle.
    vec3 head_on;
    float grazing;
    // The shares of light from all around that go each way. `diffuse` includes what bounced more than once.
    vec3 glossy, diffuse, sheen, transmitted;
    float coat;
    float under_coat, under_sheen; // the shares that reach the layers below
};

vec3 reflectance_table(float facing, float roughness)
{
    vec2 uv = (vec2(sqrt(facing), roughness) * (REFLECTANCE_SIDE - 1) + 0.5) / REFLECTANCE_SIDE;
    return sample_table_level(lights.reflectance_image, WRAP_CLAMP | WRAP_CLAMP << SAMPLER_WRAP_V_SHIFT, uv, 0).xyz;
}

vec3 scattered_again(vec3 single, vec3 head_on, float grazing, vec2 table)
{
    vec3 mean_fresnel = mix(head_on, vec3(grazing), 1.0 / 21);
    float lost = 1 - table.x - table.y;
    return single * mean_fresnel * lost / (1 - mean_fresnel * lost);
}

float facing_of(vec3 normal, vec3 to_viewer)
{
    return clamp(dot(normal, to_viewer), 1e-4, 1.0);
}

// `transmission` is the share of the light below the dielectric's surface that goes through instead of scattering.
lit_point prepare_point(surface it, vec3 position, vec3 to_viewer, float transmission, float noise)
{
    lit_point point;
    point.position = position;
    point.to_viewer = to_viewer;
    point.uncertainty = view.lod_error * pixel_size(dot(position, view.forward));
    point.noise = noise;
    point.it = it;
    point.facing = facing_of(it.normal, to_viewer);
    point.head_on = mix(it.reflectance, it.color, it.metallic);
    point.grazing = mix(it.specular, 1, it.metallic);
    point.sheen = vec3(point.coat = 0);
    if (it.coated) {
        vec3 table = reflectance_table(facing_of(it.coat_normal, to_viewer), it.coat_roughness);
        point.coat = it.coat * (COAT_REFLECTANCE * table.x + table.y);
        point.sheen = it.sheen * reflectance_table(point.facing, it.sheen_roughness).z;
    }
    point.under_coat = 1 - point.coat;
    point.under_sheen = point.under_coat * (1 - brightest(point.sheen));
    point.sheen *= point.under_coat;

    vec2 table = reflectance_table(point.facing, it.roughness).xy;
    vec3 dielectric = it.reflectance * table.x + it.specular * table.y, metal = it.color * table.x + table.y;
    vec3 again = scattered_again(dielectric, it.reflectance, it.specular, table);
    vec3 below = it.color * ((1 - brightest(dielectric + again)) * (1 - it.metallic) * point.under_sheen);
    point.glossy = mix(dielectric, metal, it.metallic) * point.under_sheen;
    point.transmitted = below * transmission;
    point.diffuse = mix(again, scattered_again(metal, it.color, 1, table), it.metallic) * point.under_sheen + below -
                    point.transmitted;
    return point;
}

// The side that a shadow is looked up for.
vec3 receiving_face(lit_point point, vec3 to_light)
{
    return point.it.diffuse_transmission > 0 && dot(point.it.face, to_light) < 0 ? -point.it.face : point.it.face;
}

// Without Fresnel's term, and times the cosine. A light of some size widens the lobe.
float glossy_lobe(vec3 normal, float roughness, vec3 to_viewer, vec3 to_light, vec3 halfway, float source_radius)
{
    float lit = max(dot(normal, to_light), 0.0), facing = facing_of(normal, to_viewer);
    float alpha_squared =
        clamp(roughness * roughness * roughness * roughness + source_radius * source_radius / 4, 1e-5, 1.0);
    vec3 off_peak = cross(normal, halfway);
    float spread = mix(alpha_squared, 1, dot(off_peak, off_peak));
    float masking =
        lit * sqrt(mix(alpha_squared, 1, facing * facing)) + facing * sqrt(mix(alpha_squared, 1, lit * lit));
    return alpha_squared * lit / (2 * PI * spread * spread * masking);
}

// The distribution of Estevez and Kulla, "Production Friendly Microfacet Sheen BRDF", 2017, with Neubelt's masking.
float sheen_lobe(lit_point point, vec3 halfway, float lit)
{
    float exponent = 1 / max(point.it.sheen_roughness * point.it.sheen_roughness, SMOOTHEST_SHEEN);
    float sine = max(length(cross(point.it.normal, halfway)), 1e-4);
    return (2 + exponent) * pow(sine, exponent) * lit / (8 * PI * (lit + point.facing - lit * point.facing));
}

// Radiance towards the viewer for each unit of irradiance from a light, which is `source_radius` radians in radius.
vec3 reflect_light(lit_point point, vec3 to_light, float source_radius)
{
    vec3 halfway = normalize(to_light + point.to_viewer + point.it.normal * 1e-6);
    float lit = max(dot(point.it.normal, to_light), 0.0), away = clamp(1 - dot(halfway, point.to_viewer), 0.0, 1.0);
    float fresnel = away * away * away * away * away;
    float scattered = mix(lit, max(-dot(point.it.normal, to_light), 0.0), point.it.diffuse_transmission);
    vec3 light =
        point.diffuse * (scattered / PI) +
        mix(point.head_on, vec3(point.grazing), fresnel) * point.under_sheen *
            glossy_lobe(point.it.normal, point.it.roughness, point.to_viewer, to_light, halfway, source_radius);
    if (point.it.coated)
        light += point.it.sheen * (point.under_coat * sheen_lobe(point, halfway, lit)) +
                 point.it.coat * mix(COAT_REFLECTANCE, 1, fresnel) *
                     glossy_lobe(point.it.coat_normal, point.it.coat_roughness, point.to_viewer, to_light, halfway,
                                 source_radius);
    return light;
}
