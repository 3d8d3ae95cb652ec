#include "light/decals.h"

#include "geometry/materials.h"
#include "light/binning.h"
#include "light/decal_layout.h"
#include "shaders.h"

_Static_assert(MYR_MAX_DECALS <= MAX_BINNED_ITEMS, "all may be in view");

enum { DECALS_PER_WRITE = 128, MOST_SHOWN = 8 };

static const double NARROWEST_FADE = 1e-4;

static bool store_decal(texture_cache *textures, const myr_decal_desc *desc, stored_decal *stored, myr_error *error)
{
    const myr_transform *transform = &desc->transform;
    const double *area = desc->area;
    dvec3 axes[3];
    for (int axis = 0; axis < 3; axis++)
        axes[axis] = transform_direction(transform, (dvec3){axis == 0, axis == 1, axis == 2});
    double whole = cos(desc->angle_fade[0] * RADIANS_PER_DEGREE);
    double faded = MIN(cos(desc->angle_fade[1] * RADIANS_PER_DEGREE), whole - NARROWEST_FADE);
    *stored =
        (stored_decal){.taper = {(float)desc->taper[0], (float)desc->taper[1]},
                       .facing = vec3_from(dvec3_normalize(axes[2])),
                       .faded_cosine = (float)faded,
                       .angle_sharpness = (float)(1 / (whole - faded)),
                       .depth_sharpness = (float)(1 / MAX(desc->depth_fade, NARROWEST_FADE)),
                       .area = {(float)area[0], (float)area[1], (float)(area[2] - area[0]), (float)(area[3] - area[1])},
                       .opacity = (float)desc->opacity,
                       .color_opacity = (float)desc->color_opacity,
                       .normal_opacity = (float)desc->normal_opacity,
                       .finish_opacity = (float)desc->finish_opacity,
                       .flatten = (float)desc->flatten};
    for (int row = 0; row < 3; row++)
        stored->to_cube[row] = vec3_from(
            dvec3_scale(dvec3_cross(axes[(row + 1) % 3], axes[(row + 2) % 3]), 1 / transform_determinant(transform)));
    return texture_cache_request_paint(textures, &desc->paint, READ_BLENDED, desc->mask_texture, &stored->paint, error);
}

static bool write_changed(const decal_set *decals, const scene_decals *source, texture_cache *textures,
                          gpu_commands *commands, myr_error *error)
{
    stored_decal run[DECALS_PER_WRITE];
    size_t count = 0;
    for (size_t slot = 0; slot <= source->slots.count; slot++) {
        bool changed = slot < source->slots.count && source->slots.items[slot].revision > decals->revision;
        if (count == DECALS_PER_WRITE || (count && !changed)) {
            gpu_write(commands, decals->table, (slot - count) * sizeof *run, run, count * sizeof *run);
            count = 0;
        }
        if (changed && !store_decal(textures, &source->slots.items[slot].desc, &run[count++], error))
            return false;
    }
    return true;
}

bool decals_update(decal_set *decals, frame_context *context, const drawable_scene *scene, const myr_frame_desc *desc,
                   myr_error *error)
{
    (void)desc;
    const scene_decals *source = scene->decals;
    if (source->order.count == 0) {
        decals_free(decals, context->device);
        return true;
    }
    if (!decals->table || decals->table->size < source->slots.count * sizeof(stored_decal)) {
        decals->revision = 0;
        if (!gpu_buffer_reserve(context->device, &decals->table, source->slots.capacity * sizeof(stored_decal),
                                GPU_MEMORY_DEVICE, "decals", error))
            return false;
    }
    if (decals->revision == source->revision)
        return true;
    texture_cache *textures = material_textures(geometry_store(context->geometry));
    if (!ARRAY_RESERVE(decals->seen, source->slots.count, error) ||
        !write_changed(decals, source, textures, context->commands, error) ||
        !texture_cache_flush(textures, scene, context->commands, error))
        return false;
    decals->revision = source->revision;
    return true;
}

static void find_seen(decal_set *decals, const scene_decals *source, const view_request *request, double exposure)
{
    const myr_camera *camera = &request->camera;
    camera_axes axes = camera_get_axes(camera);
    // At a distance d, the picture reaches base + slope * d from its middle. A pixel is added for the samples' offsets.
    bool orthographic = camera->ortho_height > 0;
    double half = orthographic ? camera->ortho_height / 2 : tan(camera->fov * RADIANS_PER_DEGREE / 2);
    double across = half * (request->picture_width + 2) / request->picture_height;
    double down = half * (request->picture_height + 2) / request->picture_height;
    double across_slant = orthographic ? 1 : hypot(1, across), down_slant = orthographic ? 1 : hypot(1, down);
    decals->seen.count = 0;
    for (size_t i = 0; i < source->order.count; i++) {
        const scene_decal *decal = &source->slots.items[source->order.items[i]];
        dvec3 center = dvec3_sub(decal->center, dvec3_load(camera->eye));
        double distance = orthographic ? 1 : dvec3_dot(center, axes.forward);
        if (fabs(dvec3_dot(center, axes.right)) - across * distance <= decal->radius * across_slant &&
            fabs(dvec3_dot(center, axes.up)) - down * distance <= decal->radius * down_slant)
            decals->seen.items[decals->seen.count++] =
                (seen_decal){{vec3_from(center), (float)decal->radius, .cosine = NO_CONE},
                             source->order.items[i],
                             vec3_from(dvec3_scale(dvec3_load(decal->desc.emissive), exposure))};
    }
}

bool declare_decals(decal_set *decals, screen *on, myr_error *error)
{
    (void)error;
    if (!decals->table)
        return true;
    find_seen(decals, on->scene->decals, on->request, exp2(on->desc->exposure));
    uint32_t count = (uint32_t)decals->seen.count;
    if (count == 0)
        return true;
    on->frame->stage = "decals";
    graph_resource seen = graph_buffer(on->frame, "decals in view", decals->seen.capacity * sizeof(seen_decal));
    graph_resource table = graph_import(on->frame, "decals", decals->table, decals->table->size);
    graph_add(on->frame,
              &(graph_pass){
                  "bin decals", GRAPH_STORE, {WRITES(seen)}, decals->seen.items, count * (uint32_t)sizeof(seen_decal)});
    graph_resource bins = declare_bins(on, (item_list){"bin decals", seen, sizeof(seen_decal), count});
    graph_add(on->frame,
              &(graph_pass){"decals",
                            .uses = {SCREEN_USES(on), READS(bins), READS(seen), READS(table), READS(on->distances),
                                     WRITES(on->surfaces)},
                            .kernel.shader = &shader_decals_comp,
                            .textures = geometry_store(on->context->geometry)->textures, SCREEN_GROUPS(on, 1)});
    if (on->show == SHOW_DECALS)
        show_bins(on, bins, count, MOST_SHOWN);
    return true;
}

void decals_free(decal_set *decals, myr_device *device)
{
    gpu_buffer_destroy(device, decals->table);
    free(decals->seen.items);
    *decals = (decal_set){0};
}
