// Materials, textures, layers and decals. The model is glTF's metal-roughness with its extensions; colours are linear.
#pragma once

#include "myriad/image.h"
#include "myriad/scene.h"

// A picture, whose use says how it is read: as sRGB, numbers or normals. Zero is none; the handle of a removed texture
// stays invalid.
typedef struct myr_texture {
    uint32_t id;
    myr_model model; // zero unless it came with a model
    uint32_t generation;
} myr_texture;

enum { MYR_MAX_TEXTURE_SIDE = 16384 };

// Reads a PNG, JPEG or WebP file.
MYR_API myr_texture myr_scene_load_texture(myr_scene *scene, const char *path, myr_error *error);
// Copies the pixels.
MYR_API myr_texture myr_scene_add_texture(myr_scene *scene, const myr_image *image, myr_error *error);
// For a texture from one of those two. Fails while a material, a decal or an emitter uses it.
MYR_API bool myr_scene_remove_texture(myr_scene *scene, myr_texture texture, myr_error *error);

// Each scales the field of that name.
typedef enum myr_texture_use {
    MYR_TEXTURE_COLOR,               // sRGB, and alpha for opacity
    MYR_TEXTURE_EMISSIVE,            // sRGB
    MYR_TEXTURE_METALLIC_ROUGHNESS,  // green is roughness, blue is metal
    MYR_TEXTURE_NORMAL,              // red points right, green up
    MYR_TEXTURE_OCCLUSION,           // red
    MYR_TEXTURE_SPECULAR,            // alpha
    MYR_TEXTURE_SPECULAR_COLOR,      // sRGB; with `specular_glossiness`, alpha scales 1 - roughness
    MYR_TEXTURE_CLEARCOAT,           // red
    MYR_TEXTURE_CLEARCOAT_ROUGHNESS, // green
    MYR_TEXTURE_CLEARCOAT_NORMAL,
    MYR_TEXTURE_SHEEN_COLOR,     // sRGB
    MYR_TEXTURE_SHEEN_ROUGHNESS, // alpha
    MYR_TEXTURE_TRANSMISSION,    // red
    MYR_TEXTURE_THICKNESS,       // green
    MYR_TEXTURE_USE_COUNT
} myr_texture_use;

typedef enum myr_wrap { MYR_WRAP_REPEAT, MYR_WRAP_CLAMP, MYR_WRAP_MIRROR } myr_wrap;

// A texture on a mesh's coordinates, in which (0, 0) is the picture's top left corner.
typedef struct myr_texture_map {
    myr_texture texture;
    uint32_t uv_set; // 0 or 1
    // As in KHR_texture_transform: the coordinates are scaled, turned by `rotation` degrees, then offset.
    double scale[2], rotation, offset[2];
    myr_wrap wrap_u, wrap_v;
    bool nearest; // magnifies without blending
} myr_texture_map;

// What a layer or a decal puts on a surface. Each texture is optional, and scales the fields as in a material.
typedef struct myr_paint {
    double color[3];
    double metallic, roughness;
    double normal_scale;
    myr_texture color_texture, metallic_roughness_texture, normal_texture;
} myr_paint;

typedef enum myr_projection {
    MYR_PROJECT_TRIPLANAR, // along the scene's three axes, blended by the surface's direction
    MYR_PROJECT_TOP,       // from above, with +X to the right and +Z down the picture
    MYR_PROJECT_UV,        // by the mesh's first set of coordinates
} myr_projection;

// Plus 0 to 3 for red, green, blue and alpha.
typedef enum myr_layer_mask {
    MYR_MASK_NONE = 0,
    MYR_MASK_FIRST_TEXTURE = 1,
    MYR_MASK_SECOND_TEXTURE = 5,
    MYR_MASK_VERTEX_COLOR = 9, // as linear numbers; the vertices' colours then no longer colour the material
    MYR_MASK_COUNT = 13
} myr_layer_mask;

// A layer covers those before it by the product of its opacity, its mask and its rules.
typedef struct myr_layer_desc {
    myr_paint paint;
    myr_texture height_texture; // red; without it, brighter colours count as higher
    double tint;                // 0 to 1: how far the material's own colour, with its vertices', multiplies the layer's
    myr_projection projection;
    double size;      // of one repeat of the textures, in the scene's units or the mesh's coordinates
    bool hide_tiling; // shifts the textures from place to place; turn it off for bricks and other regular patterns
    double opacity;
    myr_layer_mask mask;
    double slope[2], slope_fade;       // degrees from facing up, and the width of the transition at each limit
    double altitude[2], altitude_fade; // Y in the scene, likewise
    // Above 0, noise of this size roughens the limits of slope and altitude, and keeps `patch_share` of the area.
    double patch_size, patch_share;
    double height_blend; // 0 fades evenly; towards 1, whichever side is higher shows through a transition
} myr_layer_desc;

// White, rough, triplanar with a size of 1 and hidden tiling, and covering everything.
MYR_API myr_layer_desc myr_layer_default_desc(void);

typedef enum myr_alpha_mode { MYR_ALPHA_OPAQUE, MYR_ALPHA_MASK, MYR_ALPHA_BLEND } myr_alpha_mode;

enum { MYR_MAX_LAYERS = 8 };

// Numbers are from 0 to 1 unless their comment says otherwise.
typedef struct myr_material_desc {
    double color[3], opacity;
    myr_alpha_mode alpha_mode;
    bool double_sided, unlit;
    bool specular_glossiness; // `color` is the diffuse colour, and `specular_color` the reflectance head-on
    double alpha_cutoff;
    double metallic, roughness;
    double emissive[3];  // radiance, from 0 up
    double normal_scale; // any sign
    double occlusion_strength;
    double ior;                         // from 0 up
    double specular, specular_color[3]; // the colour may pass 1
    double clearcoat, clearcoat_roughness, clearcoat_normal_scale;
    double sheen_color[3], sheen_roughness;
    double diffuse_transmission; // for leaves and cloth: the share of diffuse light that leaves by the far side
    double transmission;
    double thickness; // in the mesh's units; 0 is a thin wall
    // What is left of white light after this distance inside, in the scene's units. A distance of 0 absorbs nothing.
    double attenuation_color[3], attenuation_distance;
    myr_texture_map textures[MYR_TEXTURE_USE_COUNT];

    // Layers replace the colour, metal, roughness and normal above. They need no texture coordinates.
    uint32_t layer_count;
    bool layers_by_weight; // as in a splat map: layers share the surface in proportion, and do not cover each other
    myr_layer_desc layers[MYR_MAX_LAYERS];
    myr_texture masks[2];
    double mask_area[4]; // X and Z of the masks' top left, then bottom right; all 0 uses the mesh's first coordinates
} myr_material_desc;

// White, opaque, dielectric, half rough and double-sided, with no textures or layers.
MYR_API myr_material_desc myr_material_default_desc(void);

// A model has myr_model_info().materials of them. A name lasts as long as the model; it is "" if the file gave none,
// and NULL if there is no such material.
MYR_API const char *myr_model_material_name(const myr_scene *scene, myr_model model, uint32_t index);
// The first with that name.
MYR_API bool myr_model_find_material(const myr_scene *scene, myr_model model, const char *name, uint32_t *index,
                                     myr_error *error);
MYR_API bool myr_model_get_material(const myr_scene *scene, myr_model model, uint32_t index, myr_material_desc *desc,
                                    myr_error *error);
// Changes every instance of the model, from the next frame.
MYR_API bool myr_model_set_material(myr_scene *scene, myr_model model, uint32_t index, const myr_material_desc *desc,
                                    myr_error *error);

// The variants of KHR_materials_variants; NULL past the last.
MYR_API const char *myr_model_variant_name(const myr_scene *scene, myr_model model, uint32_t index);
// A NULL name returns to the file's default materials.
MYR_API bool myr_model_set_variant(myr_scene *scene, myr_model model, const char *name, myr_error *error);
// For every model that has a variant of this name. Fails if none has.
MYR_API bool myr_scene_set_variant(myr_scene *scene, const char *name, myr_error *error);

// Zero is null; the handle of a removed decal stays invalid.
typedef struct myr_decal {
    uint32_t id, generation;
} myr_decal;

// A picture projected onto the opaque surfaces inside a box.
typedef struct myr_decal_desc {
    // Places the cube from -0.5 to 0.5. The picture is seen from its +Z, with +X to the right and +Y up.
    myr_transform transform;
    double taper[2];          // the width and height of the face at +Z, as shares of those of the face at -Z
    myr_paint paint;          // the alpha of its colour texture is opacity
    myr_texture mask_texture; // red is opacity
    double area[4];           // the part of the textures that is shown: left, top, right and bottom, from 0 to 1
    double opacity;
    double color_opacity, normal_opacity, finish_opacity; // 0 leaves that alone; the finish is metal and roughness
    double flatten;       // 0 adds its normal map to the surface's bumps; 1 smooths those away first, as a puddle does
    double angle_fade[2]; // it fades out between these angles from the surface's normal to its +Z, in degrees
    double depth_fade;    // the share of its depth at each end over which it fades out, up to 0.5
    double emissive[3];   // the light that it adds, times its colour texture
    uint32_t order;       // higher ones lie on top, and of equal ones the later
} myr_decal_desc;

enum { MYR_MAX_DECALS = 65536 };

// A white, rough, opaque unit cube that fades out between 60 and 80 degrees.
MYR_API myr_decal_desc myr_decal_default_desc(void);

// A box of this width, height and depth that projects along `direction`. The picture's top is towards +Y, or -Z if it
// projects straight up or down, until it is turned anticlockwise by `degrees`.
MYR_API myr_transform myr_decal_transform(const double position[3], const double direction[3], double degrees,
                                          const double size[3]);

MYR_API myr_decal myr_scene_add_decal(myr_scene *scene, const myr_decal_desc *desc, myr_error *error);
MYR_API bool myr_scene_set_decal(myr_scene *scene, myr_decal decal, const myr_decal_desc *desc, myr_error *error);
MYR_API bool myr_scene_move_decal(myr_scene *scene, myr_decal decal, const myr_transform *transform, myr_error *error);
MYR_API bool myr_scene_remove_decal(myr_scene *scene, myr_decal decal, myr_error *error);
