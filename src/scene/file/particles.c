#include "scene/file/particles.h"

#include "base/input.h"
#include "scene/file/materials.h"
#include "scene/ranges.h"

typedef struct emitter_entry {
    myr_emitter_desc desc;
    double count;
    const char *model, *texture, *description;
    json_t *sub_emitters, *life;
    json_t *any_list; // read_items finds each by its name
} emitter_entry;

typedef struct life_entry {
    const char *preset, *rules;
    uint32_t count, species, seed;
} life_entry;

#define OF(type, member) #member, offsetof(type, member)
#define ENTRY(member) OF(emitter_entry, member)
#define LIST(name) name, offsetof(emitter_entry, any_list), .type = FIELD_JSON

static const field entry_fields[] = {
    {ENTRY(count), FIELD_NUMBERS, 1, .max = 1e18},
    {ENTRY(description), .type = FIELD_TEXT},
    {ENTRY(model), .type = FIELD_TEXT},
    {ENTRY(texture), .type = FIELD_TEXT},
    {LIST("bursts")},
    {LIST("attractors")},
    {LIST("vortices")},
    {LIST("colliders")},
    {LIST("path")},
    {LIST("size_curve")},
    {LIST("color_curve")},
    {ENTRY(sub_emitters), .type = FIELD_JSON},
    {ENTRY(life), .type = FIELD_JSON},
    {0},
};

static const field life_fields[] = {
    {OF(life_entry, preset), .type = FIELD_TEXT},
    {OF(life_entry, rules), .type = FIELD_TEXT},
    {OF(life_entry, count), FIELD_INTEGERS, 1, 1, MYR_LIFE_MAX_PARTICLES},
    {OF(life_entry, species), FIELD_INTEGERS, 1, 1, MYR_LIFE_MAX_SPECIES},
    {OF(life_entry, seed), FIELD_INTEGERS, 1, .max = UINT32_MAX},
    {0},
};

const object_kind emitter_kind = {entry_fields, emitter_fields}, burst_kind = {burst_fields},
                  attractor_kind = {attractor_fields}, vortex_kind = {vortex_fields}, collider_kind = {collider_fields},
                  life_world_kind = {life_fields};

static bool read_items(const emitter_list *list, const json_t *object, myr_emitter_desc *desc, myr_error *error)
{
    const json_t *items = json_object_get(object, list->name);
    if (items && (!json_is_array(items) || json_array_size(items) > MYR_MAX_EMITTER_ITEMS))
        return FAIL(error, MYR_ERROR_FORMAT, "%s: expected a list of at most %d", list->name, MYR_MAX_EMITTER_ITEMS);
    *(uint32_t *)((char *)desc + list->count_offset) = (uint32_t)json_array_size(items);
    const field key = curve_key_field(list);
    char *item = (char *)desc + list->items_offset;
    for (size_t i = 0; i < json_array_size(items); i++, item += list->item_size) {
        json_t *value = json_array_get(items, i);
        if (list->defaults)
            memcpy(item, list->defaults, list->item_size);
        if (!(list->table ? read_object(value, (object_kind){list->table}, item, error)
                          : read_value(value, &key, item, error)))
            return FAIL_IN(error, "%s[%zu]", list->name, i);
    }
    return true;
}

// A rules file keeps its own world. Any other fills a cube.
static bool read_life_world(const scene_file *file, json_t *object, myr_life_rules *rules, myr_error *error)
{
    life_entry entry = {0};
    char path[PATH_MAX];
    myr_life_default_rules(rules);
    if (!read_object(object, life_world_kind, &entry, error))
        return false;
    if (entry.preset && entry.rules)
        return FAIL(error, MYR_ERROR_FORMAT, "give \"preset\" or \"rules\", not both");
    const myr_observer *observer = file->is_checked ? &file->scene->desc.observer : NULL; // it is read twice
    if ((entry.preset && !myr_life_preset(entry.preset, rules, error)) ||
        (entry.rules && !(find_named_file_telling(observer, file, entry.rules, path, error) &&
                          myr_life_read_rules(path, rules, error))))
        return false;
    bool has_seed = json_object_get(object, "seed") != NULL;
    rules->particle_count = entry.count ? entry.count : rules->particle_count;
    rules->species_count = entry.species ? entry.species : rules->species_count;
    rules->seed = has_seed ? entry.seed : rules->seed;
    if (entry.species || has_seed)
        myr_life_generate_species(rules);
    if (!entry.rules)
        myr_life_fit_world(rules, 3);
    return true;
}

// Keys that would be ignored where they stand.
static bool check_keys_apply(const json_t *object, const emitter_entry *entry, myr_error *error)
{
    static const char *const inherited[] = {"position", "path", "prewarm", "steps_per_second", "start", "stop"};
    for (size_t i = 0; i < COUNT_OF(inherited) && entry->desc.parent.id; i++)
        if (json_object_get(object, inherited[i]))
            return FAIL(error, MYR_ERROR_FORMAT, "%s: a sub-emitter has the place and the clock of its parent",
                        inherited[i]);
    if (!entry->desc.parent.id && json_object_get(object, "trigger"))
        return FAIL(error, MYR_ERROR_FORMAT, "trigger: only an item of \"sub_emitters\" has one");
    return entry->texture || !json_object_get(object, "flipbook") ||
           FAIL(error, MYR_ERROR_FORMAT, "flipbook: it needs a \"texture\"");
}

static bool read_entry(scene_file *file, json_t *object, emitter_entry *entry, myr_life_rules **rules, myr_error *error)
{
    myr_emitter_desc *desc = &entry->desc;
    if (!read_object(object, emitter_kind, entry, error) || !check_keys_apply(object, entry, error))
        return false;
    for (const emitter_list *list = emitter_lists; list->name; list++)
        if (!read_items(list, object, desc, error))
            return false;
    if (entry->count != floor(entry->count))
        return FAIL(error, MYR_ERROR_FORMAT, "count: expected a whole number");
    desc->count = (uint64_t)entry->count;
    if (entry->life && !(ALLOCATE(*rules, 1, error) && read_life_world(file, entry->life, *rules, error)))
        return FAIL_IN(error, "life");
    desc->life = *rules;
    if (entry->model && !json_object_get(object, "shape"))
        desc->shape = MYR_EMIT_MESH;
    if ((desc->shape == MYR_EMIT_MESH) != (entry->model != NULL))
        return FAIL(error, MYR_ERROR_FORMAT, "the shape \"mesh\" and \"model\" go together");
    size_t index;
    if (entry->model && !find_model(file, entry->model, &index, error))
        return false;
    if (entry->model)
        desc->model = file->models.items[index].first;
    return !entry->sub_emitters || json_is_array(entry->sub_emitters) ||
           FAIL(error, MYR_ERROR_FORMAT, "sub_emitters: expected a list");
}

// With a `trial`, the family is added to that instead of the scene.
static bool read_family(scene_file *file, json_t *object, myr_emitter parent, scene_particles *trial, myr_error *error)
{
    if (trial && ++file->emitter_count > MYR_MAX_EMITTERS)
        return FAIL(error, MYR_ERROR_LIMIT, "a scene holds at most %d emitters", MYR_MAX_EMITTERS);
    emitter_entry entry = {myr_emitter_default_desc()};
    entry.desc.parent = parent;
    myr_life_rules *rules = NULL;
    myr_emitter added = {0};
    if (read_entry(file, object, &entry, &rules, error) &&
        load_file_texture(file, entry.texture, &entry.desc.texture, error))
        added =
            trial ? list_emitter(trial, &entry.desc, error) : myr_scene_add_emitter(file->scene, &entry.desc, error);
    free(rules);
    for (size_t i = 0; added.id && i < json_array_size(entry.sub_emitters); i++)
        if (!read_family(file, json_array_get(entry.sub_emitters, i), added, trial, error))
            return FAIL_IN(error, "sub_emitters[%zu]", i);
    return added.id != 0;
}

bool read_emitter(scene_file *file, json_t *object, myr_error *error)
{
    scene_particles trial = {0};
    bool ok = read_family(file, object, (myr_emitter){0}, &trial, error);
    scene_particles_free(&trial);
    return ok;
}

bool place_emitter(scene_file *file, json_t *object, myr_error *error)
{
    return read_family(file, object, (myr_emitter){0}, NULL, error);
}
