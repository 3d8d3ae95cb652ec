// "models": files, and generated shapes.
#include "base/jobs.h"
#include "scene/file/scene_file.h"

#include <pthread.h>

// What building one tile takes.
enum { TILE_THREADS = 4, TILE_WORKING_BYTES = 128 << 20, TILE_TRIANGLE_BYTES = 64 };

#define MODEL(member) offsetof(model_entry, member)

static const field model_file_fields[] = {
    {"path", MODEL(path), FIELD_TEXT, .required = true},
    {"clip", MODEL(motion.clip), .type = FIELD_JSON},
    {"lamp_shadows", MODEL(lamp_shadows), .type = FIELD_FLAG},
    {"bake", MODEL(motion.bake), .type = FIELD_JSON},
    {"sway", MODEL(motion.sway), .type = FIELD_JSON},
    {"fade_distance", MODEL(motion.fade_distance), FIELD_NUMBERS, 1, .max = MAX_COORDINATE},
    {0},
};

const object_kind model_file_kind = {.own = model_file_fields};

static bool read_model_file(json_t *value, model_entry *entry, myr_error *error)
{
    if ((entry->path = json_string_value(value)))
        return true;
    // With neither "path" nor "generate", a slip may be in any key of either kind.
    if (json_is_object(value) && !json_object_get(value, "path"))
        return read_object(value, (object_kind){model_file_fields, shape_fields}, entry, error);
    return read_object(value, model_file_kind, entry, error);
}

bool read_model(scene_file *file, const char *name, json_t *value, myr_error *error)
{
    model_entry entry = {.name = name, .tiles = {1, 1}, .lamp_shadows = true};
    if (!(json_object_get(value, "generate") ? read_generated : read_model_file)(value, &entry, error) ||
        !check_model_motion(&entry.motion, error))
        return false;
    if (json_object_set_new(file->model_indices, name, json_integer((json_int_t)file->models.count)) != 0)
        return FAIL(error, MYR_ERROR_MEMORY, "out of memory");
    return ARRAY_PUSH(file->models, entry, error);
}

bool find_model(const scene_file *file, const char *name, size_t *index, myr_error *error)
{
    const json_t *found = json_object_get(file->model_indices, name);
    *index = (size_t)json_integer_value(found);
    const char **names;
    if (found || !ALLOCATE(names, file->models.count + 1, error))
        return found != NULL;
    for (size_t i = 0; i < file->models.count; i++)
        names[i] = file->models.items[i].name;
    fail_unknown("model", name, names, error);
    free((void *)names);
    return false;
}

bool find_models(const scene_file *file, const json_t *names, model_list *found, myr_error *error)
{
    found->count = json_is_array(names) ? json_array_size(names) : 1;
    if (found->count == 0 || found->count > MAX_LISTED_MODELS)
        return FAIL(error, MYR_ERROR_LIMIT, "model: expected from 1 to %d names", MAX_LISTED_MODELS);
    for (size_t i = 0; i < found->count; i++) {
        const char *name = json_string_value(json_is_array(names) ? json_array_get(names, i) : names);
        if (!name)
            return FAIL(error, MYR_ERROR_FORMAT, "model: expected a name or a list of names");
        if (!find_model(file, name, &found->indices[i], error))
            return false;
    }
    return true;
}

static recipe tile_recipe(const model_entry *entry, size_t index)
{
    recipe plan = entry->plan;
    size_t column = index % entry->tiles[0], row = index / entry->tiles[0];
    plan.tile[0] += (double)column;
    plan.tile[1] += (double)row;
    return plan;
}

typedef struct tiling {
    const model_entry *entry;
    myr_load_desc desc; // of each tile
    myr_observer observer;
    pack **packs;
    uint32_t count, finished;
    pthread_mutex_t lock;
} tiling;

static bool build_tile(void *context, size_t index, uint32_t worker, myr_error *error)
{
    (void)worker;
    tiling *work = context;
    recipe plan = tile_recipe(work->entry, index);
    if (!(work->packs[index] = generate_pack(&plan, work->entry->name, &work->desc, error)))
        return false;
    pthread_mutex_lock(&work->lock);
    if (work->count > 1)
        report_progress(&work->observer, "Building terrain", (double)++work->finished / work->count);
    pthread_mutex_unlock(&work->lock);
    return true;
}

// One tile cannot keep many cores busy from start to end, so several are built at once, as far as memory allows.
static bool build_tiles(tiling *work, myr_error *error)
{
    uint32_t threads = thread_count(work->desc.threads);
    uint64_t affordable = memory_cap(work->desc.build_memory_mib) /
                          (TILE_WORKING_BYTES + (uint64_t)work->entry->plan.triangles * TILE_TRIANGLE_BYTES);
    uint32_t lanes = MIN(threads / TILE_THREADS, work->count);
    lanes = (uint32_t)MAX(MIN(lanes, affordable), 1);
    work->desc.threads = threads / lanes;
    if (work->count > 1)
        work->desc.observer = (myr_observer){0};
    return parallel_for(lanes, work->count, build_tile, work, error);
}

static myr_model count_tile(myr_scene *scene, const model_entry *entry, uint32_t index, myr_error *error)
{
    recipe plan = tile_recipe(entry, index);
    model source;
    if (!generate_model(&plan, scene->desc.threads, &source, error))
        return (myr_model){0};
    return scene_add_model(scene, &source, entry->name, error);
}

static bool add_tiles(myr_scene *scene, model_entry *entry, myr_error *error)
{
    tiling work = {entry, scene->desc, scene->desc.observer, .count = tile_count(entry),
                   .lock = PTHREAD_MUTEX_INITIALIZER};
    if (!ALLOCATE(work.packs, work.count, error))
        return false;
    bool ok = scene->count_only || build_tiles(&work, error);
    for (uint32_t i = 0; i < work.count; i++) {
        if (!ok) {
            pack_close(work.packs[i]);
            continue;
        }
        myr_model added =
            scene->count_only ? count_tile(scene, entry, i, error) : scene_add_pack(scene, work.packs[i], error);
        entry->first.id = added.id - i;
        ok = added.id != 0;
    }
    free((void *)work.packs);
    return ok;
}

static bool load_model_file(scene_file *file, model_entry *entry, myr_error *error)
{
    char path[PATH_MAX];
    return find_named_file(file, entry->path, path, error) &&
           (entry->first = load_moving_model(file->scene, path, &entry->motion, error)).id != 0 &&
           myr_scene_set_model_lamp_shadows(file->scene, entry->first, entry->lamp_shadows, error);
}

// NULL for what stands firm unless the file says otherwise.
static const myr_sway_desc *usual_sway(const model_entry *entry)
{
    static const myr_sway_desc sways[SHAPE_COUNT] = {
        [SHAPE_TREE] = {.bend = 0.12, .frequency = 0.35, .flutter = 0.006},
        [SHAPE_CONIFER] = {.bend = 0.09, .frequency = 0.3, .flutter = 0.003},
        [SHAPE_OAK] = {.bend = 0.06, .frequency = 0.3, .flutter = 0.005},
        [SHAPE_GRASS] = {.bend = 0.45, .frequency = 0.9, .flutter = 0.03},
    };
    return !entry->path && sways[entry->plan.shape].frequency > 0 ? &sways[entry->plan.shape] : NULL;
}

bool load_model_entry(scene_file *file, model_entry *entry, myr_error *error)
{
    bool loaded = entry->path ? load_model_file(file, entry, error) : add_tiles(file->scene, entry, error);
    for (uint32_t i = 0; loaded && i < tile_count(entry); i++)
        loaded =
            apply_model_motion(file->scene, (myr_model){entry->first.id + i}, &entry->motion, usual_sway(entry), error);
    return loaded;
}

bool place_model(scene_file *file, size_t model_index, const myr_transform *transform,
                 const placed_motion_entry *motion, uint32_t random, myr_error *error)
{
    const model_entry *entry = &file->models.items[model_index];
    for (uint32_t i = 0; i < tile_count(entry); i++) {
        myr_instance added = myr_scene_add_instance(file->scene, (myr_model){entry->first.id + i}, transform, error);
        if (!added.id || !apply_placed_motion(file->scene, added, &entry->motion, motion, random, error))
            return false;
    }
    return true;
}
