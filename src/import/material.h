// A surface's material, as importers fill it, packs store it and shaders read it. The model is glTF's metal-roughness.
#ifndef MYRIAD_IMPORT_MATERIAL_H
#define MYRIAD_IMPORT_MATERIAL_H

#include "base/sampler.h"
#include "base/shared.h"

#define MATERIAL_DOUBLE_SIDED 1u
#define MATERIAL_ALPHA_MASK 2u
#define MATERIAL_ALPHA_BLEND 4u
#define MATERIAL_UNLIT 8u
// 16 is taken: packs of version 1 mark glass with it.
// Base colour is the diffuse colour, `specular_color` the reflectance head-on, and 1 - `roughness` the glossiness. The
// specular colour's texture scales the last two, by its colour and its alpha.
#define MATERIAL_SPECULAR_GLOSSINESS 32u
#define MATERIAL_POINTS 64u      // its triangles are (a, a, a), and draw as discs
#define MATERIAL_LINES 128u      // its triangles are (a, b, b), and draw a pixel wide
#define MATERIAL_NO_NORMALS 256u // its points are lit as the surface that they form in the picture

#define TEXTURE_BASE_COLOR 0         // sRGB, with alpha
#define TEXTURE_EMISSIVE 1           // sRGB
#define TEXTURE_METALLIC_ROUGHNESS 2 // green is roughness, blue is metal
#define TEXTURE_NORMAL 3
#define TEXTURE_OCCLUSION 4           // red
#define TEXTURE_SPECULAR 5            // alpha
#define TEXTURE_SPECULAR_COLOR 6      // sRGB
#define TEXTURE_CLEARCOAT 7           // red
#define TEXTURE_CLEARCOAT_ROUGHNESS 8 // green
#define TEXTURE_CLEARCOAT_NORMAL 9
#define TEXTURE_SHEEN_COLOR 10     // sRGB
#define TEXTURE_SHEEN_ROUGHNESS 11 // alpha
#define TEXTURE_TRANSMISSION 12    // red
#define TEXTURE_THICKNESS 13       // green
#define TEXTURE_SLOT_COUNT 14

SHARED_STRUCT(texture_slot) {
    uint32_t image_index; // NO_INDEX for none
    uint32_t sampler_index;
    uint32_t uv_set;
    vec3 u_row, v_row; // the coordinates are dot(row, (u, v, 1)); v = 0 is the image's top row
};

SHARED_STRUCT(material) {
    vec4 base_color; // linear
    vec3 emissive;
    float metallic, roughness;
    float normal_scale, occlusion_strength;
    float alpha_cutoff;
    uint32_t flags;
    texture_slot textures[TEXTURE_SLOT_COUNT];
    float ior, specular;
    vec3 specular_color;
    float clearcoat, clearcoat_roughness, clearcoat_normal_scale;
    vec3 sheen_color;
    float sheen_roughness;
    float transmission;
    float thickness;            // in the mesh's units; 0 is a thin wall
    vec3 absorption;            // per unit of length in the scene: light falls by exp(-absorption * length)
    float diffuse_transmission; // the share of diffuse light that leaves by the far side
};

#endif
