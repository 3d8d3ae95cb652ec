// The keys of generated models, and the sites that shape a terrain or keep a scatter away.
#include "scene/file/scene_file.h"

#define PLAN(member) offsetof(model_entry, plan.member)
#define RUIN(member) #member, PLAN(ruin.member)
#define LENGTH FIELD_NUMBERS, 1, .min = 1e-3, .max = 1e6
#define SHARE FIELD_NUMBERS, 1, .max = 1

const field shape_fields[] = {
    {"generate", PLAN(shape), FIELD_CHOICE, .choices = shape_names, .required = true},
    {"seed", PLAN(seed), FIELD_INTEGERS, 1, .max = UINT32_MAX},
    {"triangles", PLAN(triangles), FIELD_INTEGERS, 1, .min = MIN_GENERATED_TRIANGLES, .max = MAX_GENERATED_TRIANGLES},
    {"size", PLAN(size), LENGTH},
    {"color", PLAN(color), FIELD_NUMBERS, 3, .max = 1},
    {"accent", PLAN(accent), FIELD_NUMBERS, 3, .max = 1},
    {"sway", offsetof(model_entry, motion.sway), .type = FIELD_JSON},
    {"fade_distance", offsetof(model_entry, motion.fade_distance), FIELD_NUMBERS, 1, .max = MAX_COORDINATE},
    {0},
};

// A mountain has the last of these.
static const field terrain_fields[] = {
    {"water", PLAN(water), SHARE},
    {"tile", PLAN(tile), FIELD_NUMBERS, 2, .min = -10000, .max = 10000},
    {"tiles", offsetof(model_entry, tiles), FIELD_INTEGERS, 2, .min = 1, .max = MAX_TILES_PER_SIDE},
    {"focus", PLAN(focus), FIELD_NUMBERS, 2, ANY_COORDINATE},
    {"focus_radius", PLAN(focus[2]), LENGTH},
    {"sites", offsetof(model_entry, sites), .type = FIELD_JSON},
    {"height", PLAN(height), LENGTH},
    {"wavelength", PLAN(wavelength), FIELD_NUMBERS, 1, .min = 1e-2, .max = 1e6},
    {"snow", PLAN(snow), FIELD_NUMBERS, 1, .min = 0.01, .max = 100},
    {"erosion", PLAN(erosion), FIELD_NUMBERS, 1, .max = 2},
    {0},
};

enum { FIRST_MOUNTAIN_FIELD = 6 };

static const field grass_fields[] = {
    {"spread", PLAN(spread), FIELD_NUMBERS, 1, .max = 100},
    {"flowers", PLAN(flowers), SHARE},
    {0},
};

static const field ruin_fields[] = {
    {RUIN(length), LENGTH},
    {RUIN(width), LENGTH},
    {RUIN(course), LENGTH},
    {RUIN(decay), SHARE},
    {RUIN(ivy), SHARE},
    {"profile", offsetof(model_entry, profile), .type = FIELD_JSON},
    {RUIN(bays), FIELD_INTEGERS, 1, .max = 200},
    {RUIN(storeys), FIELD_INTEGERS, 1, .min = 1, .max = 20},
    {RUIN(opening), FIELD_NUMBERS, 3, .max = 1},
    {RUIN(pointed), FIELD_NUMBERS, 1, .max = 2},
    {RUIN(buttress), FIELD_NUMBERS, 1, .max = 1e6},
    {"battlements", offsetof(model_entry, battlements), .type = FIELD_FLAG},
    {0},
};

// An area has the first of these.
#define AREA_FIELDS                                                                                                    \
    {"from", offsetof(site, from), FIELD_NUMBERS, 3, ANY_COORDINATE, .required = true},                                \
        {"to", offsetof(site, to), FIELD_NUMBERS, 3, ANY_COORDINATE},                                                  \
        {"radius", offsetof(site, radius), FIELD_NUMBERS, 1, .max = MAX_COORDINATE},                                   \
    {                                                                                                                  \
        "blend", offsetof(site, blend), FIELD_NUMBERS, 1, .max = MAX_COORDINATE                                        \
    }

static const field area_fields[] = {AREA_FIELDS, {0}};
static const field site_fields[] = {AREA_FIELDS, {"relief", offsetof(site, relief), FIELD_NUMBERS, 1, .max = 10}, {0}};

const object_kind shape_kind = {.own = shape_fields}, terrain_kind = {terrain_fields, shape_fields};
const object_kind mountain_kind = {terrain_fields + FIRST_MOUNTAIN_FIELD, shape_fields};
const object_kind grass_kind = {grass_fields, shape_fields}, ruin_kind = {ruin_fields, shape_fields};
const object_kind area_kind = {.own = area_fields}, site_kind = {.own = site_fields};

const object_kind *kind_of_shape(shape made)
{
    return made == SHAPE_TERRAIN    ? &terrain_kind
           : made == SHAPE_MOUNTAIN ? &mountain_kind
           : made == SHAPE_GRASS    ? &grass_kind
           : made >= SHAPE_WALL     ? &ruin_kind
                                    : &shape_kind;
}

bool read_sites(const char *key, const json_t *list, object_kind kind, site sites[MAX_SITES], myr_error *error)
{
    if (list && (!json_is_array(list) || json_array_size(list) > MAX_SITES))
        return FAIL(error, MYR_ERROR_FORMAT, "%s: expected a list of at most %d", key, MAX_SITES);
    for (size_t i = 0; i < json_array_size(list); i++) {
        if (!read_object(json_array_get(list, i), kind, &sites[i], error))
            return FAIL_IN(error, "%s[%zu]", key, i);
        if (!json_object_get(json_array_get(list, i), "to"))
            dvec3_store(sites[i].to, dvec3_load(sites[i].from));
    }
    return true;
}

static bool read_profile(json_t *list, ruin_recipe *ruin, myr_error *error)
{
    size_t count = json_array_size(list);
    if (count < 2 || count > MAX_PROFILE)
        return FAIL(error, MYR_ERROR_FORMAT, "expected a list of from 2 to %d numbers", MAX_PROFILE);
    ruin->profile_count = (uint32_t)count;
    return read_value(list, &(field){.type = FIELD_NUMBERS, .length = ruin->profile_count, .max = 1}, ruin->profile,
                      error);
}

static bool check_focus(const model_entry *entry, myr_error *error)
{
    const recipe *plan = &entry->plan;
    for (size_t axis = 0; axis < 2 && plan->focus[2] > 0; axis++) {
        double in_tiles = plan->focus[axis] / plan->size - plan->tile[axis] + 0.5;
        if (in_tiles < 0 || in_tiles > entry->tiles[axis])
            return FAIL(error, MYR_ERROR_FORMAT, "focus: it is outside the terrain");
    }
    return true;
}

bool read_generated(json_t *object, model_entry *entry, myr_error *error)
{
    recipe *plan = &entry->plan;
    if (!read_field(object, &shape_fields[0], entry, error))
        return false;
    *plan = default_recipe(plan->shape);
    plan->skirt = json_object_get(object, "tile") || json_object_get(object, "tiles");
    if (!read_object(object, *kind_of_shape(plan->shape), entry, error) ||
        !read_sites("sites", entry->sites, site_kind, plan->sites, error))
        return false;
    plan->site_count = json_array_size(entry->sites);
    plan->ruin.battlements = entry->battlements;
    if (json_object_get(object, "focus") && plan->focus[2] == 0)
        plan->focus[2] = plan->size / 50;
    return check_focus(entry, error) &&
           (!entry->profile || read_profile(entry->profile, &plan->ruin, error) || FAIL_IN(error, "profile"));
}

bool find_terrain(const scene_file *file, const char *name, size_t *index, myr_error *error)
{
    if (!find_model(file, name, index, error))
        return false;
    const model_entry *terrain = &file->models.items[*index];
    return (!terrain->path && terrain->plan.shape == SHAPE_TERRAIN) ||
           FAIL(error, MYR_ERROR_FORMAT, "on: \"%s\" is not a generated terrain", terrain->name);
}
