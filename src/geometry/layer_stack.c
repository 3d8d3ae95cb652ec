#include "geometry/layer_stack.h"

#include "base/curves.h"

_Static_assert(STACK_LAYERS == MYR_MAX_LAYERS && PROJECT_TOP == MYR_PROJECT_TOP && PROJECT_UV == MYR_PROJECT_UV,
               "shaders read the public numbers");

enum { SCALE_HIGH_BITS = 12 };

static const double NO_SLOPE_LIMIT = 1e6;

static pattern_scale scale_pattern(double size, dvec3 origin)
{
    double scale = 1 / (MAX(size, SMALLEST_SIZE) * PATTERN_PERIOD);
    int exponent;
    double high = floor(ldexp(frexp(scale, &exponent), SCALE_HIGH_BITS));
    high = ldexp(high, exponent - SCALE_HIGH_BITS);
    return (pattern_scale){(float)high,
                           (float)(scale - high),
                           {fract(origin.x * scale), fract(origin.y * scale), fract(origin.z * scale)}};
}

static layer_rule make_rule(double low, double high, double fade)
{
    return (layer_rule){(float)low, (float)high, (float)(1 / MAX(fade, SMALLEST_SIZE))};
}

static stored_layer store_layer(const myr_layer_desc *layer, dvec3 origin)
{
    return (stored_layer){
        .mask = layer->mask,
        .slope = make_rule(layer->slope[0] > 0 ? layer->slope[0] : -NO_SLOPE_LIMIT,
                           layer->slope[1] < 180 ? layer->slope[1] : NO_SLOPE_LIMIT, layer->slope_fade),
        .altitude = make_rule(layer->altitude[0] - origin.y, layer->altitude[1] - origin.y, layer->altitude_fade),
        .patches = layer->patch_size > 0 ? scale_pattern(layer->patch_size, origin) : (pattern_scale){0},
        .patch_share = (float)layer->patch_share,
        .opacity = (float)layer->opacity,
        .height_blend = (float)layer->height_blend,
        .tint = (float)layer->tint,
        .projection = layer->projection,
        .hides_tiling = layer->hide_tiling,
        .tiles = scale_pattern(layer->size, origin)};
}

bool build_layer_stack(texture_cache *textures, const myr_material_desc *desc, dvec3 origin, layer_stack *stack,
                       myr_error *error)
{
    const double *area = desc->mask_area;
    *stack = (layer_stack){.count = desc->layer_count, .by_weight = desc->layers_by_weight};
    if (has_mask_area(desc)) {
        stack->mask_corner = (vec2){(float)(area[0] - origin.x), (float)(area[1] - origin.z)};
        stack->mask_scale = (vec2){(float)(1 / (area[2] - area[0])), (float)(1 / (area[3] - area[1]))};
    }
    for (uint32_t i = 0; i < desc->layer_count; i++) {
        const myr_layer_desc *layer = &desc->layers[i];
        stack->layers[i] = store_layer(layer, origin);
        if (!texture_cache_request_paint(textures, &layer->paint, READ_COLOR, layer->height_texture,
                                         &stack->layers[i].paint, error))
            return false;
    }
    return texture_cache_request(textures, desc->masks[0], READ_DATA, &stack->mask_images[0], error) &&
           texture_cache_request(textures, desc->masks[1], READ_DATA, &stack->mask_images[1], error);
}

bool layers_use_vertex_colors(const myr_material_desc *desc)
{
    for (uint32_t i = 0; i < desc->layer_count; i++)
        if (desc->layers[i].mask >= MYR_MASK_VERTEX_COLOR)
            return true;
    return false;
}
