#include "pack/migrate.h"

// Version 1 drew glass as a blended surface, whose alpha it scaled by 1 - 0.75 * transmission * (1 - metallic).
void migrate_material(material *surface)
{
    const uint32_t stand_in_flag = 16;
    const float clear_alpha = 0.25F;
    if (!(surface->flags & stand_in_flag))
        return;
    bool is_metal_even = surface->textures[TEXTURE_METALLIC_ROUGHNESS].image_index == NO_INDEX;
    float passed = (1 - surface->base_color.w) / (1 - clear_alpha);
    surface->transmission = fminf(passed / (is_metal_even ? 1 - surface->metallic : 1), 1);
    surface->base_color.w = fminf(surface->base_color.w / clear_alpha, 1);
    surface->flags &= ~(stand_in_flag | (surface->base_color.w < 1 ? 0 : MATERIAL_ALPHA_BLEND));
}
