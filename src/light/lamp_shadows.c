#include "light/lamp_shadows.h"

#include "base/distance.h"
#include "geometry/depth_views.h"

#include <assert.h>

enum { MOST_WANTED_TEXELS = LARGEST_LAMP_POOL / 4 * 3 };

static_assert(MAX_LAMP_CASTERS * LAMP_FACES * LAMP_POOL_UNIT <= MOST_WANTED_TEXELS, "every face gets a map");

// What an interactive frame spends on maps that it could go on using.
enum { REFRESHED_FACES = 12, REFRESHED_TEXELS = 2 << 20 };

typedef struct face_map {
    uint32_t offset, side; // no side if there is none
    uint64_t drawn;        // in which frame; 0 if it is blank
    bool stale;            // something that it shows has changed
    bool nearly_right;     // by less than a texel
} face_map;

typedef struct lamp_caster {
    lamp_lens lens;
    double far; // to which its maps are complete
    face_map faces[LAMP_FACES];
    bool needs_upload;
    // For the frame in progress.
    uint32_t wanted; // a bit for each face
    double ideal_side;
    uint32_t side;
} lamp_caster;

typedef struct face_job {
    lamp_caster *caster;
    uint32_t face;
    uint64_t urgency;
} face_job;

void lamp_shadows_free(lamp_shadows *shadows, myr_device *device)
{
    gpu_buffer_destroy(device, shadows->records);
    lamp_pool_free(&shadows->pool, device);
    free(shadows->casters);
    free(shadows->jobs.items);
    free(shadows->views.items);
    *shadows = (lamp_shadows){0};
}

static void drop_faces(lamp_shadows *shadows, lamp_caster *caster, uint32_t faces)
{
    for (uint32_t face = 0; face < LAMP_FACES; face++) {
        face_map *map = &caster->faces[face];
        if (!(faces >> face & 1) || !map->side)
            continue;
        lamp_pool_give_back(&shadows->pool, map->side, map->offset);
        *map = (face_map){0};
        caster->needs_upload = true;
    }
}

static void drop_maps(lamp_shadows *shadows, bool keeps_wanted)
{
    for (lamp_caster *caster = shadows->casters; caster < shadows->casters + shadows->caster_end; caster++)
        drop_faces(shadows, caster, keeps_wanted ? ~caster->wanted : ~0U);
}

static void mark_stale(lamp_caster *caster, uint32_t faces, double radians_moved)
{
    for (uint32_t face = 0; face < LAMP_FACES && faces >> face; face++) {
        face_map *map = &caster->faces[face];
        if (!(faces >> face & 1))
            continue;
        double texels = radians_moved * map->side / (2 * MIN(caster->lens.outer_angle, M_PI / 4));
        map->nearly_right = texels < 1 && (map->nearly_right || !map->stale);
        map->stale = true;
    }
}

static bool has_useful_maps(const lamp_caster *caster)
{
    for (const face_map *map = caster->faces; map < caster->faces + LAMP_FACES; map++)
        if (map->side && (!map->stale || map->nearly_right))
            return true;
    return false;
}

static void note_changes(lamp_shadows *shadows, const drawable_scene *scene)
{
    if (shadows->revision == scene->revision)
        return;
    scene_changes changes;
    bool known = changes_since(scene->changes, shadows->revision, &changes);
    for (lamp_caster *caster = shadows->casters; caster < shadows->casters + shadows->caster_end; caster++) {
        if (!known)
            mark_stale(caster, ~0U, INFINITY);
        uint32_t count = has_useful_maps(caster) ? changes.count : 0;
        for (const scene_change *change = changes.items; change < changes.items + count; change++)
            mark_stale(caster, faces_seeing(&caster->lens, caster->far, change->bounds),
                       change->travel / distance_to_box(caster->lens.position, change->bounds));
    }
    shadows->revision = scene->revision;
}

// How far out the lamp's shadows matter most. One without a range is faint long before it ends.
static double telling_reach(const myr_lamp_desc *lamp, double range, box scene_bounds)
{
    return MIN(lamp->range > 0 ? range : range / 4, distance_across_box(dvec3_load(lamp->position), scene_bounds));
}

static void follow_lamp(lamp_shadows *shadows, lamp_caster *caster, const myr_lamp_desc *lamp, double range,
                        bool interactive)
{
    lamp_lens lens = lamp_lens_of(lamp);
    bool moved = !same_lamp_lens(&lens, &caster->lens);
    if (moved) {
        drop_faces(shadows, caster, ~0U);
        caster->lens = lens;
        caster->needs_upload = true;
    }
    // A range that follows the exposure goes in steps, which only a viewer takes from earlier frames.
    double far = lamp->range > 0 ? range : exp2(ceil(log2(range)));
    if (moved || far > caster->far || (far < caster->far && !interactive)) {
        caster->far = far;
        mark_stale(caster, ~0U, INFINITY);
    }
}

static uint32_t count_casters(const drawable_scene *scene)
{
    uint32_t count = scene->lamps->caster_count;
    for (size_t i = 0; i < MIN(scene->model_lamps->items.count, FIRST_OWN_CASTER); i++)
        count += scene->model_lamps->items.items[i].desc.shadows;
    return count;
}

// False if no lamp has that place.
static bool find_caster(const drawable_scene *scene, uint32_t place, myr_lamp_desc *lamp)
{
    if (place < FIRST_OWN_CASTER) {
        if (place >= scene->model_lamps->items.count)
            return false;
        *lamp = shadow_source(&scene->model_lamps->items.items[place]);
        return lamp->shadows;
    }
    uint32_t id = scene->lamps->caster_ids[place - FIRST_OWN_CASTER];
    if (id)
        *lamp = lamp_with_id(scene->lamps, id)->desc;
    return id != 0;
}

static void find_wanted_faces(lamp_shadows *shadows, const drawable_scene *scene, const myr_frame_desc *desc)
{
    picture_volume volume = picture_volume_of(desc);
    for (uint32_t i = 0; i < MAX_LAMP_CASTERS; i++) {
        myr_lamp_desc lamp;
        bool casts = find_caster(scene, i, &lamp);
        if (!casts && i >= shadows->caster_end)
            continue;
        lamp_caster *caster = &shadows->casters[i];
        shadows->caster_end = MAX(shadows->caster_end, i + 1);
        caster->wanted = 0;
        if (!casts)
            continue;
        double range = lamp_range(&lamp, desc->exposure);
        follow_lamp(shadows, caster, &lamp, range, desc->interactive);
        if (range <= caster->lens.near || box_is_empty(scene->bounds))
            continue;
        caster->wanted = faces_lighting(&caster->lens, range, &volume);
        caster->ideal_side = ideal_map_side(&caster->lens, telling_reach(&lamp, range, scene->bounds), &volume);
    }
}

// Of a cube's face; a lone face may have twice the side. Smaller maps let real-time frames refresh more of them.
static uint32_t largest_side(const myr_frame_desc *desc)
{
    return desc->interactive || desc->temporal ? 512 : 1024;
}

// Returns the texels of all the wanted faces. If they are too many, all lamps give up resolution alike.
static uint64_t choose_sides(lamp_shadows *shadows, const myr_frame_desc *desc)
{
    double scale = desc->quality == MYR_QUALITY_HIGH ? 1 : desc->quality == MYR_QUALITY_MEDIUM ? 0.5 : 0.25;
    for (;; scale *= 0.8) {
        uint64_t texels = 0;
        for (lamp_caster *caster = shadows->casters; caster < shadows->casters + shadows->caster_end; caster++) {
            double side =
                scale * MIN(caster->ideal_side, largest_side(desc) * (lens_is_cube(&caster->lens) ? 1.0 : 2.0));
            for (caster->side = SMALLEST_LAMP_MAP; caster->side * M_SQRT2 < side;)
                caster->side *= 2;
            texels += (uint64_t)__builtin_popcount(caster->wanted) * caster->side * caster->side;
        }
        if (texels <= MOST_WANTED_TEXELS)
            return texels;
    }
}

// Frames that follow each other get at once all that they may come to need.
static bool reserve_pool(lamp_shadows *shadows, myr_device *device, uint64_t texels, const drawable_scene *scene,
                         const myr_frame_desc *desc, myr_error *error)
{
    uint64_t most = (uint64_t)count_casters(scene) * LAMP_FACES * largest_side(desc) * largest_side(desc);
    texels = desc->interactive || desc->temporal ? MIN(most, LARGEST_LAMP_POOL) : texels;
    if (texels <= shadows->pool.size)
        return true;
    drop_maps(shadows, false);
    return lamp_pool_renew(&shadows->pool, device, texels, error);
}

static face_map *map_of(face_job job)
{
    return &job.caster->faces[job.face];
}

static bool needs_drawing(face_job job, bool interactive)
{
    const face_map *map = map_of(job);
    uint32_t side = job.caster->side;
    // A viewer that hovers where the side changes keeps the larger map.
    if (interactive)
        return !map->drawn || (map->stale && !map->nearly_right) || map->side < side || map->side > 2 * side;
    return !map->drawn || map->stale || map->side != side;
}

// Blank maps come first, the largest of them first, then those that are large and have waited long.
static face_job make_job(const lamp_shadows *shadows, lamp_caster *caster, uint32_t face)
{
    uint64_t drawn = caster->faces[face].drawn;
    return (face_job){caster, face, caster->side * (drawn ? shadows->frame_count - drawn : 1ULL << 48)};
}

static int compare_jobs(const void *left, const void *right)
{
    face_job a = *(const face_job *)left, b = *(const face_job *)right;
    if (a.urgency != b.urgency)
        return a.urgency > b.urgency ? -1 : 1;
    return (map_of(a) > map_of(b)) - (map_of(a) < map_of(b));
}

// A face that has no map is never put off, as its light would leak.
static void list_jobs(lamp_shadows *shadows, bool interactive)
{
    face_job *jobs = shadows->jobs.items;
    size_t count = 0, taken = 0;
    for (lamp_caster *caster = shadows->casters; caster < shadows->casters + shadows->caster_end; caster++)
        for (uint32_t face = 0; caster->wanted >> face; face++)
            if (caster->wanted >> face & 1 && needs_drawing((face_job){caster, face}, interactive))
                jobs[count++] = make_job(shadows, caster, face);
    qsort(jobs, count, sizeof *jobs, compare_jobs);
    for (uint64_t texels = 0; taken < count; taken++) {
        if (interactive && map_of(jobs[taken])->drawn && (taken >= REFRESHED_FACES || texels >= REFRESHED_TEXELS))
            break;
        texels += (uint64_t)jobs[taken].caster->side * jobs[taken].caster->side;
    }
    shadows->jobs.count = taken;
}

static bool find_room(lamp_shadows *shadows)
{
    for (const face_job *job = shadows->jobs.items; job < shadows->jobs.items + shadows->jobs.count; job++) {
        face_map *map = map_of(*job);
        if (map->side == job->caster->side)
            continue;
        drop_faces(shadows, job->caster, 1U << job->face);
        if (!lamp_pool_take(&shadows->pool, job->caster->side, &map->offset))
            return false;
        map->side = job->caster->side;
        job->caster->needs_upload = true;
    }
    return true;
}

static bool draw_jobs(lamp_shadows *shadows, frame_context *context, bool interactive, myr_error *error)
{
    uint32_t count = (uint32_t)shadows->jobs.count;
    const face_job *jobs = shadows->jobs.items;
    bool coarse = false;
    if (!ARRAY_RESERVE(shadows->views, count, error))
        return false;
    for (uint32_t i = 0; i < count; i++) {
        const lamp_caster *caster = jobs[i].caster;
        shadows->views.items[i] = lamp_face_view(&caster->lens, jobs[i].face, caster->side, caster->far);
        shadows->views.items[i].offset = map_of(jobs[i])->offset;
    }
    if (count &&
        !draw_depth_views(context, shadows->pool.maps, shadows->views.items, count, interactive, &coarse, error))
        return false;
    for (uint32_t i = 0; i < count; i++)
        *map_of(jobs[i]) = (face_map){map_of(jobs[i])->offset, jobs[i].caster->side, shadows->frame_count, coarse};
    return true;
}

static void upload_records(lamp_shadows *shadows, gpu_commands *commands)
{
    for (uint32_t i = 0; i < shadows->caster_end; i++) {
        lamp_caster *caster = &shadows->casters[i];
        if (!caster->needs_upload)
            continue;
        lamp_shadow record = describe_lamp_shadow(&caster->lens);
        for (uint32_t face = 0; face < LAMP_FACES; face++)
            if (caster->faces[face].side)
                record.maps[face] = caster->faces[face].offset | (uint32_t)__builtin_ctz(caster->faces[face].side);
        gpu_write(commands, shadows->records, i * sizeof record, &record, sizeof record);
        caster->needs_upload = false;
    }
}

bool lamp_shadows_update(lamp_shadows *shadows, frame_context *context, const drawable_scene *scene,
                         const myr_frame_desc *desc, myr_error *error)
{
    uint32_t count = count_casters(scene);
    if (count == 0) {
        lamp_shadows_free(shadows, context->device);
        return true;
    }
    if ((!shadows->casters && !ALLOCATE(shadows->casters, MAX_LAMP_CASTERS, error)) ||
        !ARRAY_RESERVE(shadows->jobs, (size_t)count * LAMP_FACES, error) ||
        !gpu_buffer_reserve(context->device, &shadows->records, MAX_LAMP_CASTERS * sizeof(lamp_shadow),
                            GPU_MEMORY_DEVICE, "lamps' shadows", error))
        return false;
    shadows->frame_count++;
    if (desc->cut && !desc->interactive && !context->is_repeatable)
        shadows->revision = 0;
    note_changes(shadows, scene);
    find_wanted_faces(shadows, scene, desc);
    if (!reserve_pool(shadows, context->device, choose_sides(shadows, desc), scene, desc, error))
        return false;
    // Maps that are out of sight give way first. If that is not enough, all are laid out afresh, which always fits.
    list_jobs(shadows, desc->interactive);
    for (bool keeps_wanted = true; !find_room(shadows); keeps_wanted = false) {
        drop_maps(shadows, keeps_wanted);
        list_jobs(shadows, desc->interactive);
    }
    if (!draw_jobs(shadows, context, desc->interactive, error))
        return false;
    upload_records(shadows, context->commands);
    return true;
}
