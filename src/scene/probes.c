#include "scene/state.h"

enum { DEFAULT_NODES = 4096 };

static const double shortest_length = 1e-9;

void scene_probes_free(scene_probes *probes)
{
    free(probes->regions.items);
}

myr_probe_desc myr_probe_default_desc(void)
{
    return (myr_probe_desc){0};
}

myr_volume_desc myr_volume_default_desc(void)
{
    return (myr_volume_desc){0};
}

static bool has_size(const myr_bake_region *region)
{
    return region->size[0] > 0 || region->size[1] > 0 || region->size[2] > 0;
}

bool covers_scene(const light_region *source)
{
    return !has_size(&source->volume.region) && !has_size(&source->probe.region) && source->probe.radius == 0;
}

// Whole cells fill the box, with a node in the middle of each, so nodes keep clear of walls that follow the box.
// False if the grid has more nodes than `most`, or too long a side.
static bool divide_box(region_layout *layout, double spacing, uint32_t most)
{
    double cell[3], nodes = 1;
    for (int axis = 0; axis < 3; axis++) {
        double size = MAX(layout->region.size[axis], spacing), inside = round(size / spacing);
        cell[axis] = size / inside;
        double count = inside + 2 * MAX(round(layout->region.blend / cell[axis]), 1);
        if (count > MYR_MAX_VOLUME_SIDE)
            return false;
        nodes *= layout->counts[axis] = (uint32_t)count;
    }
    layout->cell = dvec3_load(cell);
    layout->spacing = MIN(cell[0], MIN(cell[1], cell[2]));
    layout->nodes = (uint32_t)nodes;
    return nodes <= most;
}

static bool lay_out_grid(const myr_volume_desc *desc, uint32_t default_rays, region_layout *layout, myr_error *error)
{
    double spacing = desc->spacing;
    if (spacing == 0) {
        spacing = dvec3_length(dvec3_load(layout->region.size)) + layout->region.blend;
        while (divide_box(layout, spacing * 0.98, DEFAULT_NODES))
            spacing *= 0.98;
    }
    if (!divide_box(layout, spacing, MYR_MAX_VOLUME_NODES))
        return FAIL(error, MYR_ERROR_LIMIT, "a spacing of %g gives a volume more than %d nodes, or %d along a side",
                    spacing, MYR_MAX_VOLUME_NODES, MYR_MAX_VOLUME_SIDE);
    uint32_t most_rays = MYR_MAX_VOLUME_RAYS / layout->nodes;
    if (desc->rays > most_rays)
        return FAIL(error, MYR_ERROR_LIMIT, "a volume of %u nodes may have at most %u rays from each", layout->nodes,
                    most_rays);
    // Rays come in opposite pairs.
    layout->rays = (desc->rays ? desc->rays : MIN(default_rays, most_rays)) / 2 * 2;
    if (layout->region.blend == 0)
        layout->region.blend = layout->spacing;
    return true;
}

bool lay_out_region(const light_region *source, box bounds, uint32_t default_rays, region_layout *layout,
                    myr_error *error)
{
    *layout = (region_layout){source->is_volume ? source->volume.region : source->probe.region};
    myr_bake_region *region = &layout->region;
    if (source->probe.radius > 0) {
        region->size[0] = region->size[1] = region->size[2] = 2 * source->probe.radius;
    } else if (covers_scene(source)) {
        dvec3_store(region->center, box_center(bounds));
        dvec3_store(region->size, box_size(bounds));
        region->rotation = 0;
    }
    double thinnest = MAX(dvec3_length(dvec3_load(region->size)) / 1000, shortest_length);
    for (int axis = 0; axis < 3; axis++)
        region->size[axis] = MAX(region->size[axis], thinnest);
    if (source->is_volume)
        return lay_out_grid(&source->volume, default_rays, layout, error);
    if (region->blend == 0)
        region->blend = MIN(region->size[0], MIN(region->size[1], region->size[2])) / 10;
    return true;
}

static bool is_length(double value)
{
    return value >= 0 && value <= MAX_REGION_LENGTH;
}

static bool check_region(const myr_bake_region *region, myr_error *error)
{
    for (int axis = 0; axis < 3; axis++)
        if (!is_length(fabs(region->center[axis])) || !is_length(region->size[axis]))
            return FAIL(error, MYR_ERROR_ARGUMENT,
                        "a region's centre must be within 1e12, and its size from 0 to 1e12");
    if (!isfinite(region->rotation) || !is_length(region->blend))
        return FAIL(error, MYR_ERROR_ARGUMENT, "a region's rotation must be finite, and its blend from 0 to 1e12");
    return (unsigned)region->update <= MYR_BAKE_MANUAL ||
           FAIL(error, MYR_ERROR_ARGUMENT, "there is no way %d to update baked light", region->update);
}

static bool check_probe(const myr_probe_desc *desc, myr_error *error)
{
    if (!is_length(desc->radius) || !is_length(dvec3_length(dvec3_load(desc->offset))))
        return FAIL(error, MYR_ERROR_ARGUMENT, "a probe's radius and the length of its offset must be from 0 to 1e12");
    if (desc->radius > 0 && has_size(&desc->region))
        return FAIL(error, MYR_ERROR_ARGUMENT, "a probe has a size or a radius, not both");
    if (desc->resolution && (desc->resolution < LEAST_PROBE_RESOLUTION || desc->resolution > MYR_MAX_PROBE_RESOLUTION))
        return FAIL(error, MYR_ERROR_ARGUMENT, "a probe's resolution is %u; it must be from %d to %d", desc->resolution,
                    LEAST_PROBE_RESOLUTION, MYR_MAX_PROBE_RESOLUTION);
    return check_region(&desc->region, error);
}

static bool check_volume(const light_region *source, myr_error *error)
{
    const myr_volume_desc *desc = &source->volume;
    region_layout unused;
    if (!is_length(desc->spacing))
        return FAIL(error, MYR_ERROR_ARGUMENT, "a volume's spacing must be from 0 to 1e12");
    if (desc->rays && (desc->rays < LEAST_NODE_RAYS || desc->rays > MYR_MAX_NODE_RAYS))
        return FAIL(error, MYR_ERROR_ARGUMENT, "a volume has %u rays from each node; it must have from %d to %d",
                    desc->rays, LEAST_NODE_RAYS, MYR_MAX_NODE_RAYS);
    return check_region(&desc->region, error) &&
           (covers_scene(source) || lay_out_region(source, EMPTY_BOX, LEAST_NODE_RAYS, &unused, error));
}

static bool check_light_region(const light_region *source, myr_error *error)
{
    return source->is_volume ? check_volume(source, error) : check_probe(&source->probe, error);
}

static const char *kind_name(bool is_volume)
{
    return is_volume ? "volume" : "probe";
}

static uint32_t add_region(scene_probes *probes, light_region added, myr_error *error)
{
    uint32_t count = 0, most = added.is_volume ? MYR_MAX_VOLUMES : MYR_MAX_PROBES;
    for (size_t i = 0; i < probes->regions.count; i++)
        count += probes->regions.items[i].is_volume == added.is_volume;
    if (count == most)
        return FAIL(error, MYR_ERROR_LIMIT, "a scene may have at most %u %ss", most, kind_name(added.is_volume));
    added.id = probes->last_id + 1;
    if (!check_light_region(&added, error) || !ARRAY_PUSH(probes->regions, added, error))
        return 0;
    probes->revision++;
    return ++probes->last_id;
}

static light_region *find_region(scene_probes *probes, uint32_t id, bool is_volume, myr_error *error)
{
    for (size_t i = 0; i < probes->regions.count; i++)
        if (probes->regions.items[i].id == id && probes->regions.items[i].is_volume == is_volume)
            return &probes->regions.items[i];
    error_set(error, MYR_ERROR_ARGUMENT, "the scene has no such %s", kind_name(is_volume));
    return NULL;
}

static bool set_region(scene_probes *probes, light_region changed, myr_error *error)
{
    light_region *found = find_region(probes, changed.id, changed.is_volume, error);
    if (!found || !check_light_region(&changed, error))
        return false;
    *found = changed;
    probes->revision++;
    return true;
}

static bool remove_region(scene_probes *probes, uint32_t id, bool is_volume, myr_error *error)
{
    light_region *found = find_region(probes, id, is_volume, error);
    if (!found)
        return false;
    memmove(found, found + 1, (probes->regions.items + --probes->regions.count - found) * sizeof *found);
    probes->revision++;
    return true;
}

myr_probe myr_scene_add_probe(myr_scene *scene, const myr_probe_desc *desc, myr_error *error)
{
    return (myr_probe){add_region(&scene->probes, (light_region){.probe = *desc}, error)};
}

bool myr_scene_set_probe(myr_scene *scene, myr_probe probe, const myr_probe_desc *desc, myr_error *error)
{
    return set_region(&scene->probes, (light_region){probe.id, .probe = *desc}, error);
}

bool myr_scene_remove_probe(myr_scene *scene, myr_probe probe, myr_error *error)
{
    return remove_region(&scene->probes, probe.id, false, error);
}

myr_volume myr_scene_add_volume(myr_scene *scene, const myr_volume_desc *desc, myr_error *error)
{
    return (myr_volume){add_region(&scene->probes, (light_region){.is_volume = true, .volume = *desc}, error)};
}

bool myr_scene_set_volume(myr_scene *scene, myr_volume volume, const myr_volume_desc *desc, myr_error *error)
{
    return set_region(&scene->probes, (light_region){volume.id, true, .volume = *desc}, error);
}

bool myr_scene_remove_volume(myr_scene *scene, myr_volume volume, myr_error *error)
{
    return remove_region(&scene->probes, volume.id, true, error);
}

void myr_scene_bake_again(myr_scene *scene)
{
    scene->probes.revision++;
}
