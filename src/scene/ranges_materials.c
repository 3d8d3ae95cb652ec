#include "scene/materials.h"
#include "scene/ranges.h"

static const char *const alpha_modes[] = {"opaque", "mask", "blend", NULL};
static const char *const wraps[] = {"repeat", "clamp", "mirror", NULL};
static const char *const projections[] = {"triplanar", "top", "uv", NULL};
static const char *const masks[] = {"none",     "first.r",  "first.g",  "first.b",  "first.a",  "second.r", "second.g",
                                    "second.b", "second.a", "vertex.r", "vertex.g", "vertex.b", "vertex.a", NULL};

#define MATERIAL(member) #member, offsetof(myr_material_desc, member)
#define MAP(member) #member, offsetof(myr_texture_map, member)
#define LAYER(member) #member, offsetof(myr_layer_desc, member)
#define DECAL(member) #member, offsetof(myr_decal_desc, member)
#define SHARE FIELD_NUMBERS, 1, .max = 1
#define SIGNED_FACTOR FIELD_NUMBERS, 1, -MAX_FACTOR, MAX_FACTOR

// For a struct with a myr_paint called `paint`.
#define PAINT_FIELDS(type)                                                                                             \
    {"color", offsetof(type, paint.color), FIELD_NUMBERS, 3, .max = MAX_FACTOR},                                       \
        {"metallic", offsetof(type, paint.metallic), FIELD_NUMBERS, 1, .max = 1},                                      \
        {"roughness", offsetof(type, paint.roughness), FIELD_NUMBERS, 1, .max = 1},                                    \
    {                                                                                                                  \
        "normal_scale", offsetof(type, paint.normal_scale), FIELD_NUMBERS, 1, -MAX_FACTOR, MAX_FACTOR                  \
    }

const field material_fields[] = {
    {MATERIAL(color), FIELD_NUMBERS, 3, .max = MAX_FACTOR},
    {MATERIAL(opacity), SHARE},
    {MATERIAL(alpha_mode), FIELD_CHOICE, .choices = alpha_modes},
    {MATERIAL(alpha_cutoff), FIELD_NUMBERS, 1, .max = MAX_FACTOR},
    {MATERIAL(metallic), SHARE},
    {MATERIAL(roughness), SHARE},
    {MATERIAL(emissive), FIELD_NUMBERS, 3, .max = 1e12},
    {MATERIAL(normal_scale), SIGNED_FACTOR},
    {MATERIAL(occlusion_strength), SHARE},
    {MATERIAL(double_sided), .type = FIELD_FLAG},
    {MATERIAL(unlit), .type = FIELD_FLAG},
    {MATERIAL(ior), FIELD_NUMBERS, 1, .max = MAX_FACTOR},
    {MATERIAL(specular), SHARE},
    {MATERIAL(specular_color), FIELD_NUMBERS, 3, .max = MAX_FACTOR},
    {MATERIAL(specular_glossiness), .type = FIELD_FLAG},
    {MATERIAL(clearcoat), SHARE},
    {MATERIAL(clearcoat_roughness), SHARE},
    {MATERIAL(clearcoat_normal_scale), SIGNED_FACTOR},
    {MATERIAL(sheen_color), FIELD_NUMBERS, 3, .max = 1},
    {MATERIAL(sheen_roughness), SHARE},
    {MATERIAL(diffuse_transmission), SHARE},
    {MATERIAL(transmission), SHARE},
    {MATERIAL(thickness), FIELD_NUMBERS, 1, .max = MAX_COORDINATE},
    {MATERIAL(attenuation_color), FIELD_NUMBERS, 3, .max = 1},
    {MATERIAL(attenuation_distance), FIELD_NUMBERS, 1, .max = MAX_COORDINATE},
    {MATERIAL(mask_area), FIELD_NUMBERS, 4, ANY_COORDINATE},
    {MATERIAL(layers_by_weight), .type = FIELD_FLAG},
    {0},
};

#define SLOT(name, use) {name, (use) * sizeof(void *), .type = FIELD_JSON}

const field texture_use_fields[] = {
    SLOT("color", MYR_TEXTURE_COLOR),
    SLOT("emissive", MYR_TEXTURE_EMISSIVE),
    SLOT("metallic_roughness", MYR_TEXTURE_METALLIC_ROUGHNESS),
    SLOT("normal", MYR_TEXTURE_NORMAL),
    SLOT("occlusion", MYR_TEXTURE_OCCLUSION),
    SLOT("specular", MYR_TEXTURE_SPECULAR),
    SLOT("specular_color", MYR_TEXTURE_SPECULAR_COLOR),
    SLOT("clearcoat", MYR_TEXTURE_CLEARCOAT),
    SLOT("clearcoat_roughness", MYR_TEXTURE_CLEARCOAT_ROUGHNESS),
    SLOT("clearcoat_normal", MYR_TEXTURE_CLEARCOAT_NORMAL),
    SLOT("sheen_color", MYR_TEXTURE_SHEEN_COLOR),
    SLOT("sheen_roughness", MYR_TEXTURE_SHEEN_ROUGHNESS),
    SLOT("transmission", MYR_TEXTURE_TRANSMISSION),
    SLOT("thickness", MYR_TEXTURE_THICKNESS),
    {0},
};

const field texture_map_fields[] = {
    {MAP(uv_set), FIELD_INTEGERS, 1, .max = 1},
    {MAP(scale), FIELD_SCALE, 2, -MAX_FACTOR, MAX_FACTOR},
    {MAP(rotation), SIGNED_FACTOR},
    {MAP(offset), FIELD_NUMBERS, 2, -MAX_FACTOR, MAX_FACTOR},
    {MAP(wrap_u), FIELD_CHOICE, .choices = wraps},
    {MAP(wrap_v), FIELD_CHOICE, .choices = wraps},
    {MAP(nearest), .type = FIELD_FLAG},
    {0},
};

const field layer_fields[] = {
    PAINT_FIELDS(myr_layer_desc),
    {LAYER(tint), SHARE},
    {LAYER(projection), FIELD_CHOICE, .choices = projections},
    {LAYER(size), FIELD_NUMBERS, 1, SMALLEST_SIZE, MAX_COORDINATE},
    {LAYER(hide_tiling), .type = FIELD_FLAG},
    {LAYER(opacity), SHARE},
    {LAYER(mask), FIELD_CHOICE, .choices = masks},
    {LAYER(slope), FIELD_NUMBERS, 2, .max = 180},
    {LAYER(slope_fade), FIELD_NUMBERS, 1, .max = 180},
    {LAYER(altitude), FIELD_NUMBERS, 2, ANY_COORDINATE},
    {LAYER(altitude_fade), FIELD_NUMBERS, 1, .max = MAX_COORDINATE},
    {LAYER(patch_size), FIELD_NUMBERS, 1, .max = MAX_COORDINATE},
    {LAYER(patch_share), SHARE},
    {LAYER(height_blend), SHARE},
    {0},
};

const field decal_fields[] = {
    PAINT_FIELDS(myr_decal_desc),
    {DECAL(emissive), FIELD_NUMBERS, 3, .max = 1e12},
    {DECAL(taper), FIELD_SCALE, 2, .max = 1000},
    {DECAL(area), FIELD_NUMBERS, 4, .max = 1},
    {DECAL(opacity), FIELD_NUMBERS, 1, .max = 1},
    {DECAL(color_opacity), FIELD_NUMBERS, 1, .max = 1},
    {DECAL(normal_opacity), FIELD_NUMBERS, 1, .max = 1},
    {DECAL(finish_opacity), FIELD_NUMBERS, 1, .max = 1},
    {DECAL(flatten), FIELD_NUMBERS, 1, .max = 1},
    {DECAL(angle_fade), FIELD_NUMBERS, 2, .max = 180},
    {DECAL(depth_fade), FIELD_NUMBERS, 1, .max = 0.5},
    {DECAL(order), FIELD_INTEGERS, 1, .max = UINT32_MAX},
    {0},
};
