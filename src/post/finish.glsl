// From light to the picture's pixels. Define `settings`, a finish_settings, and the array `picture` first.
#include "light/backdrop.glsl"
#include "post/blue_noise.h"
#include "post/display.glsl"

layout(constant_id = 0) const uint FINISH_STEPS = 0;
#define TAKES(step) ((FINISH_STEPS & (step)) != 0)

VALUE_AT_ADDRESS(Domain, lut_domain, 4);
VALUE_AT_ADDRESS(Color, vec3, 4);

vec2 picture_size()
{
    return vec2(settings.picture_width, settings.picture_height);
}

// From the middle, in half diagonals.
vec2 field_place(uvec2 place)
{
    return (2 * vec2(place) + 1 - picture_size()) / length(picture_size());
}

// The fourth power of the cosine, with the angle that loses `vignette` at the corners.
float lens_falloff(uvec2 place)
{
    if (!TAKES(FINISH_VIGNETTE))
        return 1;
    vec2 field = field_place(place);
    float secant_squared = 1 + dot(field, field) * (inversesqrt(max(1 - settings.vignette, 1e-4)) - 1);
    return 1 / (secant_squared * secant_squared);
}

// Both are multiplied by the coverage.
vec4 display_light(vec4 light, uvec2 place)
{
    light.rgb *= lens_falloff(place);
    if (!TAKES(FINISH_LINEAR) && light.a > 0)
        light.rgb = tonemap(settings.tone_curve, light.rgb / light.a) * light.a;
    return light;
}

lut_domain lut_part(uint part)
{
    return Domain(settings.lut + part * LUT_DOMAIN_BYTES).value;
}

vec3 lut_color(uint index)
{
    return Color(settings.lut + 2 * LUT_DOMAIN_BYTES + index * 12).value;
}

ivec3 lut_cell(lut_domain domain, vec3 color, out vec3 fraction)
{
    vec3 steps = clamp((color - domain.low) * domain.steps_per_unit, 0.0, float(domain.size - 1));
    ivec3 cell = clamp(ivec3(steps), 0, int(domain.size) - 2);
    fraction = steps - cell;
    return cell;
}

vec3 apply_curves(vec3 color)
{
    vec3 fraction;
    ivec3 cell = lut_cell(lut_part(0), color, fraction);
    return mix(vec3(lut_color(cell.r).r, lut_color(cell.g).g, lut_color(cell.b).b),
               vec3(lut_color(cell.r + 1).r, lut_color(cell.g + 1).g, lut_color(cell.b + 1).b), fraction);
}

// Tetrahedral interpolation, which keeps greys grey.
vec3 apply_cube(vec3 color)
{
    lut_domain domain = lut_part(1);
    vec3 f;
    uvec3 cell = lut_cell(domain, color, f), strides = uvec3(1, domain.size, domain.size * domain.size);
    uint first = lut_part(0).size + cell.r + cell.g * strides.g + cell.b * strides.b;
    uint last = first + strides.r + strides.g + strides.b;
    float most = brightest(f), least = min(f.r, min(f.g, f.b)), middle = f.r + f.g + f.b - most - least;
    uint along_most = f.r == most ? strides.r : f.g == most ? strides.g : strides.b;
    uint along_least = f.b == least ? strides.b : f.g == least ? strides.g : strides.r;
    return lut_color(first) * (1 - most) + lut_color(first + along_most) * (most - middle) +
           lut_color(last - along_least) * (middle - least) + lut_color(last) * least;
}

vec3 grade(vec3 encoded)
{
    if (TAKES(FINISH_LEVELS))
        encoded = clamp((encoded - 0.5) * (1 + settings.contrast) + 0.5 + settings.brightness, 0.0, 1.0);
    if (TAKES(FINISH_CURVES))
        encoded = apply_curves(encoded);
    if (TAKES(FINISH_CUBE))
        encoded = apply_cube(encoded);
    return encoded;
}

// Blended as sRGB values, as a UI expects.
vec4 under_overlay(vec4 color, uvec2 place)
{
    vec2 at = (vec2(place) + 0.5) * (vec2(size_of(settings.overlay)) / picture_size()) - 0.5;
    vec4 over = vec4(0);
    for (int i = 0; i < 4; i++) {
        ivec2 corner = ivec2(i & 1, i >> 1);
        vec4 texel = unpackUnorm4x8(WORD_AT(settings.overlay, ivec2(floor(at)) + corner));
        over += vec4(texel.rgb, 1) * (texel.a * bilinear_weight(corner, fract(at)));
    }
    color = over + vec4(clamp(color.rgb, 0.0, 1.0), 1) * (color.a * (1 - over.a));
    return vec4(color.rgb / max(color.a, 1e-6), color.a);
}

// In steps of the picture's values.
float dither(uvec2 place, float backdrop_share)
{
    plane noise = plane(settings.noise, BLUE_NOISE_SIDE, BLUE_NOISE_SIDE);
    if (TAKES(FINISH_DITHER))
        return 0.99 * (uintBitsToFloat(WORD_AT(noise, ivec2(place % BLUE_NOISE_SIDE))) - 0.5);
    // The studio would always show bands. A short pattern hides them and still compresses.
    return backdrop_share > 0 ? (float((place.x * 3 + place.y * 2) & 3) - 1.5) / 4 : 0;
}

// `color` is from display_light, `place` within the area, and `seen` the point that the lens shows there. Each
// channel covers `uncovered` less than the alpha says.
void write_pixel(vec4 color, vec3 uncovered, uvec2 place, vec2 seen)
{
    vec3 backdrop_shares = TAKES(FINISH_BACKDROP) ? 1 - color.a + uncovered : vec3(0);
    float backdrop_share = brightest(backdrop_shares);
    if (backdrop_share > 0)
        color.rgb +=
            backdrop_shares * lens_falloff(place) * studio_backdrop(settings.backdrop, seen * 2 / picture_size() - 1);
    if (!TAKES(FINISH_TRANSPARENT))
        color.a = 1;
    uint index = (place.y - settings.area.top) * settings.area.width + place.x - settings.area.left;
    if (TAKES(FINISH_LINEAR)) {
        uvec2 words = pack_radiance(color);
        picture[2 * index] = words.x;
        picture[2 * index + 1] = words.y;
        return;
    }
    color.rgb = grade(linear_to_srgb(color.rgb / max(color.a, 1e-6))) + dither(place, backdrop_share) / 255;
    picture[index] = packUnorm4x8(TAKES(FINISH_OVERLAY) ? under_overlay(color, place) : color);
}
