#include "scene/material_desc.h"

#include "import/model.h"
#include "scene/materials.h"

_Static_assert(MYR_TEXTURE_USE_COUNT == TEXTURE_SLOT_COUNT && MYR_TEXTURE_THICKNESS == TEXTURE_THICKNESS &&
                   MYR_WRAP_CLAMP == WRAP_CLAMP && MYR_WRAP_MIRROR == WRAP_MIRROR,
               "the public numbers are those of packs");

static const double CLEAREST_BLACK = 1e-30;

// The runs of numbers that the two have in common.
#define BOTH(public, packed, count) {offsetof(myr_material_desc, public), offsetof(material, packed), count}

static const struct {
    size_t public, packed, count;
} numbers[] = {BOTH(color, base_color, 3),
               BOTH(opacity, base_color.w, 1),
               BOTH(alpha_cutoff, alpha_cutoff, 1),
               BOTH(metallic, metallic, 1),
               BOTH(roughness, roughness, 1),
               BOTH(emissive, emissive, 3),
               BOTH(normal_scale, normal_scale, 1),
               BOTH(occlusion_strength, occlusion_strength, 1),
               BOTH(ior, ior, 1),
               BOTH(specular, specular, 1),
               BOTH(specular_color, specular_color, 3),
               BOTH(clearcoat, clearcoat, 1),
               BOTH(clearcoat_roughness, clearcoat_roughness, 1),
               BOTH(clearcoat_normal_scale, clearcoat_normal_scale, 1),
               BOTH(sheen_color, sheen_color, 3),
               BOTH(sheen_roughness, sheen_roughness, 1),
               BOTH(diffuse_transmission, diffuse_transmission, 1),
               BOTH(transmission, transmission, 1),
               BOTH(thickness, thickness, 1)};

myr_layer_desc myr_layer_default_desc(void)
{
    return (myr_layer_desc){.paint = WHITE_PAINT,
                            .size = 1,
                            .hide_tiling = true,
                            .opacity = 1,
                            .slope = {0, 180},
                            .slope_fade = 10,
                            .altitude = {-1e12, 1e12},
                            .altitude_fade = 1,
                            .patch_share = 1,
                            .height_blend = 0.5};
}

myr_material_desc myr_material_default_desc(void)
{
    material plain = default_material();
    plain.base_color = (vec4){1, 1, 1, 1};
    plain.roughness = 0.5F;
    return describe_material(&plain, (myr_model){0});
}

static myr_texture_map describe_slot(const texture_slot *slot, myr_model owner)
{
    double u_length = hypot(slot->u_row.x, slot->v_row.x);
    double angle = u_length > 0 ? atan2(-slot->v_row.x, slot->u_row.x) : atan2(slot->u_row.y, slot->v_row.y);
    return (myr_texture_map){.texture = slot->image_index == NO_INDEX ? (myr_texture){0}
                                                                      : (myr_texture){slot->image_index + 1, owner},
                             .uv_set = slot->uv_set,
                             .scale = {u_length, slot->u_row.y * sin(angle) + slot->v_row.y * cos(angle)},
                             .rotation = angle / RADIANS_PER_DEGREE,
                             .offset = {slot->u_row.z, slot->v_row.z},
                             .wrap_u = (slot->sampler_index & 3) % 3,
                             .wrap_v = (slot->sampler_index >> SAMPLER_WRAP_V_SHIFT & 3) % 3,
                             .nearest = slot->sampler_index & SAMPLER_NEAREST};
}

static texture_slot slot_from_map(const myr_texture_map *map)
{
    double cosine = cos(map->rotation * RADIANS_PER_DEGREE), sine = sin(map->rotation * RADIANS_PER_DEGREE);
    return (texture_slot){NO_INDEX,
                          map->wrap_u | map->wrap_v << SAMPLER_WRAP_V_SHIFT | (map->nearest ? SAMPLER_NEAREST : 0),
                          map->uv_set, vec3_from((dvec3){cosine * map->scale[0], sine * map->scale[1], map->offset[0]}),
                          vec3_from((dvec3){-sine * map->scale[0], cosine * map->scale[1], map->offset[1]})};
}

myr_material_desc describe_material(const material *source, myr_model owner)
{
    dvec3 absorption = dvec3_from(source->absorption);
    double strongest = MAX(absorption.x, MAX(absorption.y, absorption.z)), distance = strongest > 0 ? 1 / strongest : 0;
    myr_material_desc desc = {.alpha_mode = source->flags & MATERIAL_ALPHA_MASK    ? MYR_ALPHA_MASK
                                            : source->flags & MATERIAL_ALPHA_BLEND ? MYR_ALPHA_BLEND
                                                                                   : MYR_ALPHA_OPAQUE,
                              .double_sided = source->flags & MATERIAL_DOUBLE_SIDED,
                              .unlit = source->flags & MATERIAL_UNLIT,
                              .specular_glossiness = source->flags & MATERIAL_SPECULAR_GLOSSINESS,
                              .attenuation_color = {exp(-absorption.x * distance), exp(-absorption.y * distance),
                                                    exp(-absorption.z * distance)},
                              .attenuation_distance = distance};
    for (size_t run = 0; run < COUNT_OF(numbers); run++)
        for (size_t i = 0; i < numbers[run].count; i++)
            ((double *)((char *)&desc + numbers[run].public))[i] =
                ((const float *)((const char *)source + numbers[run].packed))[i];
    for (int slot = 0; slot < TEXTURE_SLOT_COUNT; slot++)
        desc.textures[slot] = describe_slot(&source->textures[slot], owner);
    for (int layer = 0; layer < MYR_MAX_LAYERS; layer++)
        desc.layers[layer] = myr_layer_default_desc();
    return desc;
}

static float absorption_of(const myr_material_desc *desc, int channel)
{
    if (desc->attenuation_distance <= 0)
        return 0;
    return (float)MIN(-log(MAX(desc->attenuation_color[channel], CLEAREST_BLACK)) / desc->attenuation_distance, 1e30);
}

material material_from_desc(const myr_material_desc *desc)
{
    static const uint32_t alpha_flags[] = {[MYR_ALPHA_MASK] = MATERIAL_ALPHA_MASK,
                                           [MYR_ALPHA_BLEND] = MATERIAL_ALPHA_BLEND};
    material made = {.flags = alpha_flags[desc->alpha_mode] | (desc->double_sided ? MATERIAL_DOUBLE_SIDED : 0) |
                              (desc->unlit ? MATERIAL_UNLIT : 0) |
                              (desc->specular_glossiness ? MATERIAL_SPECULAR_GLOSSINESS : 0),
                     .absorption = {absorption_of(desc, 0), absorption_of(desc, 1), absorption_of(desc, 2)}};
    for (size_t run = 0; run < COUNT_OF(numbers); run++)
        for (size_t i = 0; i < numbers[run].count; i++)
            ((float *)((char *)&made + numbers[run].packed))[i] =
                (float)((const double *)((const char *)desc + numbers[run].public))[i];
    for (int slot = 0; slot < TEXTURE_SLOT_COUNT; slot++)
        made.textures[slot] = slot_from_map(&desc->textures[slot]);
    return made;
}
