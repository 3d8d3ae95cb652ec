// Blending a material's layers. A first loop finds each layer's cover from cheap rules, and a second reads textures
// only for the layers that show.

ARRAY_AT_ADDRESS(Stacks, layer_stack, 4);
#define STACK Stacks(stack).items[0]
#define LAYER(index) STACK.layers[(index) % STACK_LAYERS]

const float TILING_CELL = 2, TILING_SHIFTS = 6; // the noise that picks a shift, in repeats, and how many it picks from
const float TILING_BLEND = 0.3;                 // the share of the way from one shift to the next that blends them
const float PLANE_REACH = 0.72;                 // a plane counts where the normal is this near its nearest axis
const float RELIEF_SIZE = 0.04;                 // in repeats
const float PATCH_EDGE = 0.3;
const float NOISE_DEVIATION = 0.121; // of patch_noise's sum

// What layers blend.
struct layer_mix {
    vec3 color;
    float metallic, roughness;
    vec3 lean; // added to the unit normal
    float variance, height;
};

// A point of a surface, relative to the eye.
struct layer_site {
    vec3 position, position_dx, position_dy;
    vec3 normal;
    texture_place uv;
    mat2x3 uv_axes; // right and up in a texture
    vec4 vertex_color;
};

// In repeats. The eye is split so that its products are exact, and whole periods drop out before anything is rounded.
vec3 pattern_place(pattern_scale scale, vec3 position)
{
    precise vec3 upper = uintBitsToFloat(floatBitsToUint(view.now.eye_high) & 0xfffff000u);
    precise vec3 lower = view.now.eye_high - upper;
    precise vec3 eye = fract(fract(upper * scale.high) + fract(lower * scale.high) + scale.phase +
                             fract(view.now.eye_high * scale.low + view.now.eye_low * (scale.high + scale.low)));
    return (eye + position * (scale.high + scale.low)) * PATTERN_PERIOD;
}

vec4 lattice_values(uvec4 seeds)
{
    seeds = (seeds ^ seeds >> 15) * 0x735a2d97u;
    return vec4((seeds ^ seeds >> 13) * 0x21f0aaadu >> 8) / (1 << 24);
}

// Value noise from 0 to 1, which repeats after half of PATTERN_PERIOD.
float lattice_noise(vec3 place)
{
    const uvec3 primes = uvec3(0x9e3779b1u, 0x85ebca77u, 0xc2b2ae3du);
    vec3 cell = floor(place), share = smoothstep(0.0, 1.0, place - cell);
    uvec3 low = uvec3(ivec3(cell) & PATTERN_PERIOD / 2 - 1) * primes;
    uvec3 high = uvec3(ivec3(cell) + 1 & PATTERN_PERIOD / 2 - 1) * primes;
    uvec4 square = uvec4(low.x, high.x, low.x, high.x) + uvec4(low.yy, high.yy) + 1;
    vec4 face = mix(lattice_values(square + low.z), lattice_values(square + high.z), share.z);
    vec2 edge = mix(face.xy, face.zw, share.y);
    return mix(edge.x, edge.y, share.x);
}

// Spread about evenly from 0 to 1. Whole-number shears keep the period, and hide the lattice's axes.
float patch_noise(vec3 place)
{
    float sum = 0;
    [[dont_unroll]] for (float weight = 4.0 / 7; weight > 0.1; weight /= 2) {
        sum += weight * lattice_noise(place);
        place = place * mat3(2, 1, 1, -1, 2, 1, -1, -1, 2) + 0.37;
    }
    return 1 / (1 + exp((0.5 - sum) * (1.7 / NOISE_DEVIATION)));
}

// In widths of the fade; negative outside.
float depth_in_rule(layer_rule rule, float coarse, float fine)
{
    return min(coarse - rule.low + fine, rule.high - coarse - fine) * rule.sharpness;
}

void read_masks(uint64_t stack, layer_site site, out vec4 first, out vec4 second)
{
    texture_place at = site.uv;
    vec2 scale = STACK.mask_scale;
    if (scale.x != 0)
        at =
            texture_place((view.now.eye_high.xz - STACK.mask_corner + (view.now.eye_low.xz + site.position.xz)) * scale,
                          site.position_dx.xz * scale, site.position_dy.xz * scale);
    first = second = vec4(1);
    if (STACK.mask_images[0] != NO_INDEX)
        first = sample_at(STACK.mask_images[0], SAMPLER_CLAMPS, at);
    if (STACK.mask_images[1] != NO_INDEX)
        second = sample_at(STACK.mask_images[1], SAMPLER_CLAMPS, at);
}

float ruled_cover(uint64_t stack, uint index, layer_site site, float slope)
{
    vec2 depths = vec2(depth_in_rule(LAYER(index).slope, slope, 0),
                       depth_in_rule(LAYER(index).altitude, view.now.eye_high.y, view.now.eye_low.y + site.position.y));
    float cover = 1, least = min(depths.x, depths.y);
    if (LAYER(index).patches.high != 0 && least > -1.5 && (least < 1.5 || LAYER(index).patch_share < 1)) {
        float noise = patch_noise(pattern_place(LAYER(index).patches, site.position) + index * 7.3);
        depths += 1 - 2 * noise;
        cover = clamp((LAYER(index).patch_share * (1 + PATCH_EDGE) - noise) / PATCH_EDGE, 0.0, 1.0);
    }
    depths = clamp(depths + 0.5, 0.0, 1.0);
    return cover * depths.x * depths.y;
}

// Sixteen bits for each layer, and in `shown` a bit for each that is not hidden.
uvec4 find_covers(uint64_t stack, layer_site site, out uint shown, out float total)
{
    vec4 first, second;
    read_masks(stack, site, first, second);
    float slope = degrees(acos(clamp(site.normal.y, -1.0, 1.0)));
    uvec4 covers = uvec4(0);
    shown = 0;
    total = 0;
    for (int above = int(STACK.count); above > 0; above--) {
        uint index = above - 1, channel = LAYER(index).mask - 1;
        vec4 channels = channel < 4 ? first : channel < 8 ? second : channel < 12 ? site.vertex_color : vec4(1);
        float cover = dot(channels, vec4(equal(uvec4(channel % 4), uvec4(0, 1, 2, 3))));
        if (cover > 0)
            cover *= ruled_cover(stack, index, site, slope);
        uint bits = quantize(cover, 16);
        covers |= uvec4(equal(uvec4(index / 2), uvec4(0, 1, 2, 3))) * (bits << index % 2 * 16);
        shown |= uint(bits != 0) << index;
        total += cover * LAYER(index).opacity;
        if (cover * LAYER(index).opacity >= 1 && STACK.by_weight == 0)
            break;
    }
    return covers;
}

// Up to three planes, each with up to two shifts of the textures (after Quilez, "Texture Repetition").
layer_mix read_layer(uint64_t stack, uint index, layer_site site)
{
    stored_paint paint = LAYER(index).paint;
    pattern_scale scale = LAYER(index).tiles;
    uint projection = LAYER(index).projection;
    float repeats = (scale.high + scale.low) * PATTERN_PERIOD;
    vec3 place = projection == PROJECT_UV ? vec3(site.uv.uv * repeats, 0) : pattern_place(scale, site.position);
    vec3 facing = abs(site.normal), planes = max(facing - PLANE_REACH * max(facing.x, max(facing.y, facing.z)), 0.0);
    planes = projection == PROJECT_TRIPLANAR ? planes * planes / max(dot(planes, planes), 1e-12) : vec3(0, 1, 0);
    float pick = LAYER(index).hides_tiling != 0 ? lattice_noise(place / TILING_CELL) * TILING_SHIFTS : 0;
    float next = smoothstep(0.5 - TILING_BLEND / 2, 0.5 + TILING_BLEND / 2, fract(pick));
    uint taps = uint(planes.x > 0) | uint(planes.y > 0) << 1 | uint(planes.z > 0) << 2;
    taps = (next < 1 ? taps : 0) | (next > 0 ? taps << 3 : 0);
    layer_mix sum = layer_mix(vec3(0), 0, 0, vec3(0), 0, 0);
    for (; taps != 0; taps &= taps - 1) {
        uint tap = findLSB(taps), plane = tap % 3;
        vec3 axis = vec3(equal(uvec3(plane), uvec3(0, 1, 2)));
        float side = projection == PROJECT_TRIPLANAR && dot(axis, site.normal) < 0 ? -1 : 1;
        vec3 right = plane == 1 ? vec3(1, 0, 0) : vec3(axis.z, 0, -axis.x) * side;
        mat2x3 axes = mat2x3(right, plane == 1 ? vec3(0, 0, side) : vec3(0, -1, 0));
        texture_place at = texture_place(place * axes, site.position_dx * axes, site.position_dy * axes);
        axes[1] = -axes[1];
        if (projection == PROJECT_UV) {
            at = texture_place(place.xy, site.uv.dx, site.uv.dy);
            axes = site.uv_axes;
        }
        vec2 shift = fract((floor(pick) + tap / 3) * vec2(0.7548777, 0.5698403));
        paint_sample read =
            sample_paint(paint, SAMPLER_REPEATS, texture_place(at.uv + shift, at.dx * repeats, at.dy * repeats));
        float weight = dot(planes, axis) * (tap < 3 ? 1 - next : next);
        float brightness = paint.color_image != NO_INDEX ? sqrt(dot(read.color.rgb, vec3(1.0 / 3))) : 0.5;
        sum.color += weight * read.color.rgb;
        sum.metallic += weight * read.metallic;
        sum.roughness += weight * read.roughness;
        sum.lean += weight * (axes * read.lean);
        sum.variance += weight * read.variance;
        sum.height += weight * (paint.red_image != NO_INDEX ? read.red : brightness);
    }
    sum.color *= paint.color;
    return sum;
}

// From afar a texture's heights average out, and the ragged edge that they would draw becomes a soft one.
float visible_relief(uint64_t stack, uint index, layer_site site)
{
    float width = LAYER(index).projection == PROJECT_UV ? length(site.uv.dx) + length(site.uv.dy)
                                                        : length(site.position_dx) + length(site.position_dy);
    return min(RELIEF_SIZE / (width * LAYER(index).tiles.high * PATTERN_PERIOD + 1e-9), 1.0);
}

// Keeps a cover of 0 or 1 as it is.
float height_aware(float cover, float rise, float strength)
{
    cover += strength * rise * 4 * cover * (1 - cover);
    return clamp(0.5 + (cover - 0.5) / (1 - 0.9 * strength), 0.0, 1.0);
}

layer_mix blend_layers(uint64_t stack, layer_site site, layer_mix own)
{
    uint shown;
    float total;
    uvec4 covers = find_covers(stack, site, shown, total);
    float weight_so_far = max(1 - total, 0.0);
    layer_mix below = own;
    for (; shown != 0; shown &= shown - 1) {
        uint index = findLSB(shown), pair = index < 4   ? index < 2 ? covers.x : covers.y
                                            : index < 6 ? covers.z
                                                        : covers.w;
        float cover = dequantize(pair >> index % 2 * 16, 16), opacity = LAYER(index).opacity;
        if (STACK.by_weight != 0) {
            weight_so_far += cover * opacity;
            cover *= opacity / max(weight_so_far, 1e-9);
            opacity = 1;
        }
        layer_mix top = read_layer(stack, index, site);
        float strength = LAYER(index).height_blend * visible_relief(stack, index, site);
        float share = opacity * height_aware(cover, top.height - below.height, strength);
        float tint = LAYER(index).tint;
        below = layer_mix(mix(below.color, top.color * mix(vec3(1), own.color, tint), share),
                          mix(below.metallic, top.metallic, share), mix(below.roughness, top.roughness, share),
                          mix(below.lean, top.lean + own.lean * tint, share),
                          mix(below.variance, top.variance + own.variance * tint, share),
                          mix(below.height, top.height, share));
    }
    return below;
}
