#include "scene/file/particles.h"

#include "scene/file/materials.h"

enum { MAX_ITEMS = MYR_MAX_EMITTER_ITEMS };

static const char *const shape_choices[] = {"point", "sphere", "box", "cone", "mesh", NULL};
static const char *const trigger_choices[] = {"death", "collision", "life", NULL};
static const char *const blend_choices[] = {"additive", "alpha", "premultiplied", NULL};
static const char *const sprite_choices[] = {"glow", "square", "disc", "puff", NULL};

typedef struct emitter_entry {
    myr_emitter_desc desc;
    double count;
    const char *model, *texture, *description;
    json_t *bursts, *attractors, *vortices, *colliders, *path, *size_curve, *color_curve, *sub_emitters, *life;
} emitter_entry;

typedef struct life_entry {
    const char *preset, *rules;
    uint32_t count, species, seed;
} life_entry;

#define OF(type, member) #member, offsetof(type, member)
#define DESC(member) OF(myr_emitter_desc, member)
#define ENTRY(member) OF(emitter_entry, member)
#define MAX_SECONDS 1e6
#define MAX_LENGTH 1e9
#define ANY_LENGTH .min = -MAX_LENGTH, .max = MAX_LENGTH

static const field desc_fields[] = {
    {DESC(prewarm), FIELD_NUMBERS, 1, .max = MAX_SECONDS},
    {DESC(steps_per_second), FIELD_NUMBERS, 1, 0.01, 10000},
    {DESC(seed), FIELD_INTEGERS, 1, .max = UINT32_MAX},
    {DESC(rate), FIELD_NUMBERS, 1, .max = 1e12},
    {DESC(start), FIELD_NUMBERS, 1, .max = MAX_SECONDS},
    {DESC(stop), FIELD_NUMBERS, 1, .max = MAX_SECONDS},
    {DESC(lifetime), FIELD_SCALE, 2, .max = MAX_SECONDS},
    {DESC(shape), FIELD_CHOICE, .choices = shape_choices},
    {DESC(position), FIELD_NUMBERS, 3, ANY_COORDINATE},
    {DESC(direction), FIELD_NUMBERS, 3, ANY_LENGTH},
    {DESC(turn), FIELD_NUMBERS, 1, -360, 360},
    {DESC(extent), FIELD_SCALE, 3, .max = MAX_LENGTH},
    {DESC(hollow), FIELD_NUMBERS, 1, .max = 1},
    {DESC(concentration), FIELD_NUMBERS, 1, .max = 16},
    {DESC(twist), FIELD_NUMBERS, 1, -3600, 3600},
    {DESC(speed), FIELD_SCALE, 2, ANY_LENGTH},
    {DESC(spread), FIELD_NUMBERS, 1, .max = 180},
    {DESC(inherit), FIELD_NUMBERS, 1, -10, 10},
    {DESC(orbit), FIELD_NUMBERS, 1, -10, 10},
    {DESC(gravity), FIELD_NUMBERS, 3, ANY_LENGTH},
    {DESC(drag), FIELD_NUMBERS, 1, .max = 1e6},
    {DESC(wind), FIELD_NUMBERS, 3, ANY_LENGTH},
    {DESC(noise), FIELD_NUMBERS, 1, .max = MAX_LENGTH},
    {DESC(noise_size), FIELD_NUMBERS, 1, SMALLEST_SIZE, MAX_LENGTH},
    {DESC(noise_speed), FIELD_NUMBERS, 1, .max = 1000},
    {DESC(scene_collision), FIELD_NUMBERS, 1, .max = MAX_LENGTH},
    {DESC(bounce), FIELD_NUMBERS, 1, .max = 1},
    {DESC(friction), FIELD_NUMBERS, 1, .max = 100},
    {DESC(dies_on_collision), .type = FIELD_FLAG},
    {DESC(blend), FIELD_CHOICE, .choices = blend_choices},
    {DESC(sprite), FIELD_CHOICE, .choices = sprite_choices},
    {DESC(flipbook), FIELD_INTEGERS, 2, 1, 64},
    {DESC(frame_rate), FIELD_NUMBERS, 1, .max = 1000},
    {DESC(random_frame), .type = FIELD_FLAG},
    {DESC(size), FIELD_SCALE, 2, .max = MAX_LENGTH},
    {DESC(size_in_pixels), .type = FIELD_FLAG},
    {DESC(aspect), FIELD_NUMBERS, 1, 0.001, 1000},
    {DESC(rotation), FIELD_SCALE, 2, -360, 360},
    {DESC(spin), FIELD_SCALE, 2, -1e5, 1e5},
    {DESC(stretch), FIELD_NUMBERS, 1, .max = 100},
    {DESC(color), FIELD_SCALE, 3, .max = MAX_FACTOR},
    {DESC(alpha), FIELD_NUMBERS, 1, .max = 1},
    {DESC(tint), FIELD_SCALE, 3, .max = MAX_FACTOR},
    {DESC(softness), FIELD_NUMBERS, 1, .max = MAX_LENGTH},
    {DESC(lit), .type = FIELD_FLAG},
    {DESC(shadowed), .type = FIELD_FLAG},
    {DESC(fogged), .type = FIELD_FLAG},
    {DESC(sorted), .type = FIELD_FLAG},
    {DESC(trigger), FIELD_CHOICE, .choices = trigger_choices},
    {0},
};

static const field entry_fields[] = {
    {ENTRY(count), FIELD_NUMBERS, 1, .max = 1e18},
    {ENTRY(description), .type = FIELD_TEXT},
    {ENTRY(model), .type = FIELD_TEXT},
    {ENTRY(texture), .type = FIELD_TEXT},
    {ENTRY(bursts), .type = FIELD_JSON},
    {ENTRY(attractors), .type = FIELD_JSON},
    {ENTRY(vortices), .type = FIELD_JSON},
    {ENTRY(colliders), .type = FIELD_JSON},
    {ENTRY(path), .type = FIELD_JSON},
    {ENTRY(size_curve), .type = FIELD_JSON},
    {ENTRY(color_curve), .type = FIELD_JSON},
    {ENTRY(sub_emitters), .type = FIELD_JSON},
    {ENTRY(life), .type = FIELD_JSON},
    {0},
};

static const field burst_fields[] = {
    {OF(myr_burst, time), FIELD_NUMBERS, 1, .max = MAX_SECONDS},
    {OF(myr_burst, interval), FIELD_NUMBERS, 1, .max = MAX_SECONDS},
    {OF(myr_burst, count), FIELD_INTEGERS, 1, .max = UINT32_MAX, .required = true},
    {0},
};

static const field attractor_fields[] = {
    {OF(myr_attractor, position), FIELD_NUMBERS, 3, ANY_COORDINATE},
    {OF(myr_attractor, strength), FIELD_NUMBERS, 1, -1e24, 1e24, .required = true},
    {OF(myr_attractor, least), FIELD_NUMBERS, 1, .max = MAX_LENGTH},
    {OF(myr_attractor, softening), FIELD_NUMBERS, 1, .max = MAX_LENGTH},
    {0},
};

static const field vortex_fields[] = {
    {OF(myr_vortex, position), FIELD_NUMBERS, 3, ANY_COORDINATE},
    {OF(myr_vortex, axis), FIELD_NUMBERS, 3, ANY_LENGTH},
    {OF(myr_vortex, strength), FIELD_NUMBERS, 1, ANY_LENGTH, .required = true},
    {OF(myr_vortex, pull), FIELD_NUMBERS, 1, ANY_LENGTH},
    {OF(myr_vortex, radius), FIELD_NUMBERS, 1, SMALLEST_SIZE, MAX_LENGTH},
    {0},
};

static const field collider_fields[] = {
    {OF(myr_collider, position), FIELD_NUMBERS, 3, ANY_COORDINATE},
    {OF(myr_collider, normal), FIELD_NUMBERS, 3, ANY_LENGTH},
    {OF(myr_collider, radius), FIELD_NUMBERS, 1, .max = MAX_LENGTH},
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

const object_kind emitter_kind = {entry_fields, desc_fields}, burst_kind = {burst_fields},
                  attractor_kind = {attractor_fields}, vortex_kind = {vortex_fields}, collider_kind = {collider_fields},
                  life_world_kind = {life_fields};

// One of an emitter's lists: of objects, or if it has no table of a curve's keys.
typedef struct emitter_list {
    const char *name;
    size_t json_offset, count_offset, items_offset, item_size;
    const field *table;
    const void *defaults;
    double least_value;
} emitter_list;

#define LIST(member, count)                                                                                            \
    ENTRY(member), offsetof(myr_emitter_desc, count), offsetof(myr_emitter_desc, member),                              \
        sizeof((myr_emitter_desc *)0)->member[0]

static const emitter_list lists[] = {
    {LIST(bursts, burst_count), burst_fields},
    {LIST(attractors, attractor_count), attractor_fields},
    {LIST(vortices, vortex_count), vortex_fields, &(const myr_vortex){.axis = {0, 1, 0}, .radius = 1}},
    {LIST(colliders, collider_count), collider_fields, &(const myr_collider){.normal = {0, 1, 0}}},
    {LIST(path, path_count), .least_value = -MAX_LENGTH},
    {LIST(size_curve, size_key_count)},
    {LIST(color_curve, color_key_count)},
};

static field key_field(const emitter_list *list)
{
    return (field){"a number",        0,         FIELD_NUMBERS, (uint32_t)(list->item_size / sizeof(double)),
                   list->least_value, MAX_LENGTH};
}

static bool check_list(const emitter_list *list, const myr_emitter_desc *desc, myr_error *error)
{
    uint32_t count = *(const uint32_t *)((const char *)desc + list->count_offset);
    if (count > MAX_ITEMS)
        return FAIL(error, MYR_ERROR_LIMIT, "%s: there may be at most %d", list->name, MAX_ITEMS);
    const field key_table[] = {key_field(list), {0}};
    const char *item = (const char *)desc + list->items_offset;
    for (uint32_t i = 0; i < count; i++, item += list->item_size) {
        if (!check_fields(list->table ? list->table : key_table, item, error))
            return FAIL_IN(error, "%s[%u]", list->name, i);
        if (!list->table && i > 0 && *(const double *)item <= *(const double *)(item - list->item_size))
            return FAIL(error, MYR_ERROR_ARGUMENT, "%s: the keys' first numbers must rise", list->name);
    }
    return true;
}

static const char *nonsense_in(const myr_emitter_desc *desc)
{
    if (desc->lifetime[0] > desc->lifetime[1] || desc->speed[0] > desc->speed[1] || desc->size[0] > desc->size[1])
        return "lifetime, speed and size go from low to high";
    if (desc->stop > 0 && desc->stop < desc->start)
        return "stop comes before start";
    bool has_no_way = dvec3_length(dvec3_load(desc->direction)) == 0;
    for (uint32_t i = 0; i < desc->vortex_count; i++)
        has_no_way |= dvec3_length(dvec3_load(desc->vortices[i].axis)) == 0;
    for (uint32_t i = 0; i < desc->collider_count; i++)
        has_no_way |= desc->colliders[i].radius == 0 && dvec3_length(dvec3_load(desc->colliders[i].normal)) == 0;
    if (has_no_way)
        return "a direction, axis or normal has no length";
    if (desc->life && (desc->parent.id || desc->count || desc->rate > 0 || desc->burst_count || desc->lifetime[1] > 0))
        return "Particle Life takes its particles from its own rules: it has no parent, births or lifetime";
    bool trails = desc->trigger == MYR_ON_LIFE;
    if (desc->parent.id &&
        (desc->burst_count || (trails ? desc->count || desc->rate == 0 : !desc->count || desc->rate > 0)))
        return "a sub-emitter needs only a count, or with the trigger \"life\" only a rate";
    return NULL;
}

bool check_emitter(const myr_emitter_desc *desc, myr_error *error)
{
    if (!check_fields(desc_fields, desc, error) || !check_particle_count((double)desc->count, error) ||
        (desc->life && !myr_life_check_rules(desc->life, error)))
        return false;
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        if (!check_list(&lists[i], desc, error))
            return false;
    return !nonsense_in(desc) || FAIL(error, MYR_ERROR_ARGUMENT, "%s", nonsense_in(desc));
}

static bool read_items(const emitter_list *list, emitter_entry *entry, myr_error *error)
{
    const json_t *items = *(json_t **)((char *)entry + list->json_offset);
    if (items && (!json_is_array(items) || json_array_size(items) > MAX_ITEMS))
        return FAIL(error, MYR_ERROR_FORMAT, "%s: expected a list of at most %d", list->name, MAX_ITEMS);
    *(uint32_t *)((char *)&entry->desc + list->count_offset) = (uint32_t)json_array_size(items);
    const field key = key_field(list);
    char *item = (char *)&entry->desc + list->items_offset;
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
    if ((entry.preset && !myr_life_preset(entry.preset, rules, error)) ||
        (entry.rules &&
         !(path_beside(path, file->path, entry.rules, error) && myr_life_read_rules(path, rules, error))))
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
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        if (!read_items(&lists[i], entry, error))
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
    if (entry->sub_emitters && !json_is_array(entry->sub_emitters))
        return FAIL(error, MYR_ERROR_FORMAT, "sub_emitters: expected a list");
    return check_emitter(desc, error);
}

static bool read_family(scene_file *file, json_t *object, myr_emitter parent, bool places, myr_error *error)
{
    enum { DEEPEST_CHECKED = 8 };
    emitter_entry entry = {myr_emitter_default_desc()};
    entry.desc.parent = parent;
    myr_life_rules *rules = NULL;
    bool ok = read_entry(file, object, &entry, &rules, error);
    // Until it is placed, an emitter's depth stands in for its handle.
    myr_emitter added = {parent.id + 1};
    if (ok && places)
        ok = load_file_texture(file, entry.texture, &entry.desc.texture, error) &&
             (added = myr_scene_add_emitter(file->scene, &entry.desc, error)).id;
    free(rules);
    for (size_t i = 0; ok && i < json_array_size(entry.sub_emitters) && (places || added.id < DEEPEST_CHECKED); i++)
        ok = read_family(file, json_array_get(entry.sub_emitters, i), added, places, error) ||
             FAIL_IN(error, "sub_emitters[%zu]", i);
    return ok;
}

bool read_emitter(scene_file *file, json_t *object, myr_error *error)
{
    return read_family(file, object, (myr_emitter){0}, false, error);
}

bool place_emitter(scene_file *file, json_t *object, myr_error *error)
{
    return read_family(file, object, (myr_emitter){0}, true, error);
}
