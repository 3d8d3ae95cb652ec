// The rules file.
#include "base/input.h"
#include "base/memory.h"
#include "life/rules.h"

#include <string.h>

// The largest table takes about 1 MiB.
enum { MAX_RULES_BYTES = 4 << 20 };

// A number, or one in a string, as the original writes the values of its sliders. A missing value keeps `*number`.
static bool read_number(const json_t *value, const char *field, bool required, double *number, myr_error *error)
{
    if (!value)
        return !required || FAIL(error, MYR_ERROR_FORMAT, "%s: is missing", field);
    if (json_is_number(value)) {
        *number = json_number_value(value);
        return true;
    }
    const char *string = json_string_value(value);
    return (string && text_to_number((text){string, string + strlen(string)}, number)) ||
           FAIL(error, MYR_ERROR_FORMAT, "%s: must be a number", field);
}

static bool required_number(const json_t *object, const char *field, double *number, myr_error *error)
{
    return read_number(json_object_get(object, field), field, true, number, error);
}

static bool optional_number(const json_t *object, const char *field, double *number, myr_error *error)
{
    return read_number(json_object_get(object, field), field, false, number, error);
}

static bool optional_switch(const json_t *object, const char *field, bool *on, myr_error *error)
{
    const json_t *value = json_object_get(object, field);
    *on = json_is_true(value);
    return !value || json_is_boolean(value) || FAIL(error, MYR_ERROR_FORMAT, "%s: must be true or false", field);
}

// A list of `least` numbers, or of one more.
static bool read_numbers(const json_t *object, const char *field, size_t least, double *numbers, myr_error *error)
{
    const json_t *list = json_object_get(object, field);
    size_t count = json_array_size(list);
    if (count != least && count != least + 1)
        return FAIL(error, MYR_ERROR_FORMAT, "%s: must be a list of %zu or %zu numbers", field, least, least + 1);
    for (size_t i = 0; i < count; i++)
        if (!read_number(json_array_get(list, i), field, true, &numbers[i], error))
            return false;
    return true;
}

static bool read_species(const json_t *object, uint32_t count, myr_life_species *species, myr_error *error)
{
    species->color[3] = species->spawn_weight = 1;
    if (!read_numbers(object, "color", 3, species->color, error) ||
        !optional_number(object, "spawnWeight", &species->spawn_weight, error))
        return false;
    const json_t *forces = json_object_get(object, "forces");
    if (json_array_size(forces) != count)
        return FAIL(error, MYR_ERROR_FORMAT, "forces: must list one force for each of the %u species, but has %zu",
                    count, json_array_size(forces));
    for (uint32_t other = 0; other < count; other++) {
        const json_t *entry = json_array_get(forces, other);
        myr_life_force *force = &species->forces[other];
        if (!required_number(entry, "strength", &force->strength, error) ||
            !required_number(entry, "radius", &force->radius, error) ||
            !required_number(entry, "collisionStrength", &force->collision_strength, error) ||
            !required_number(entry, "collisionRadius", &force->collision_radius, error))
            return FAIL_IN(error, "forces[%u]", other);
    }
    return true;
}

static bool read_table(const json_t *root, myr_life_rules *rules, myr_error *error)
{
    const json_t *list = json_object_get(root, "species");
    if (json_array_size(list) < 1 || json_array_size(list) > MYR_LIFE_MAX_SPECIES)
        return FAIL(error, MYR_ERROR_FORMAT, "species: must list 1 to %d species, but has %zu", MYR_LIFE_MAX_SPECIES,
                    json_array_size(list));
    rules->species_count = (uint32_t)json_array_size(list);
    memset(rules->species, 0, sizeof rules->species);
    for (uint32_t i = 0; i < rules->species_count; i++)
        if (!read_species(json_array_get(list, i), rules->species_count, &rules->species[i], error))
            return FAIL_IN(error, "species[%u]", i);
    return true;
}

static bool read_root(const json_t *root, myr_life_rules *rules, myr_error *error)
{
    myr_life_default_rules(rules);
    double count, seed = rules->seed;
    const json_t *law = json_object_get(root, "forceLaw");
    return required_number(root, "particleCount", &count, error) &&
           to_count(count, "particleCount", MYR_LIFE_MAX_PARTICLES, &rules->particle_count, error) &&
           read_numbers(root, "simulationSize", 2, rules->size, error) &&
           optional_number(root, "friction", &rules->friction, error) &&
           optional_number(root, "finalFriction", &rules->final_friction, error) &&
           optional_number(root, "annealSeconds", &rules->anneal_seconds, error) &&
           optional_number(root, "centralForce", &rules->central_force, error) &&
           optional_number(root, "dt", &rules->dt, error) &&
           optional_switch(root, "symmetricForces", &rules->symmetric, error) &&
           optional_switch(root, "loopingBorders", &rules->looping, error) &&
           (json_is_null(json_object_get(root, "seed")) || optional_number(root, "seed", &seed, error)) &&
           to_seed(seed, &rules->seed, error) &&
           (!law || parse_law(json_is_string(law) ? json_string_value(law) : "", &rules->law, error)) &&
           read_table(root, rules, error) && myr_life_check_rules(rules, error);
}

// NaN and Infinity are not JSON, so the parser stops at them. The key before that place is the field to name.
static text last_key(const char *begin, const char *at)
{
    while (at > begin && *--at != ':')
        continue;
    const char *close = memrchr(begin, '"', at - begin);
    const char *open = close ? memrchr(begin, '"', close - begin) : NULL;
    return open ? (text){open + 1, close} : (text){begin, begin};
}

bool rules_from_json(bytes file, myr_life_rules *rules, myr_error *error)
{
    if (file.size > MAX_RULES_BYTES)
        return FAIL(error, MYR_ERROR_LIMIT, "rules may be at most %d MiB", MAX_RULES_BYTES >> 20);
    text all = lines_of(file, false).rest;
    json_error_t cause;
    json_t *root = json_loadb(all.at, all.end - all.at, JSON_DECODE_INT_AS_REAL | JSON_REJECT_DUPLICATES, &cause);
    if (!root) {
        text key = last_key(all.at, all.at + CLAMP(cause.position, 0, all.end - all.at));
        return FAIL(error, MYR_ERROR_FORMAT, "invalid JSON at line %d, column %d%s%.*s: %s", cause.line, cause.column,
                    key.at < key.end ? ", in or after " : "", QUOTE(key), cause.text);
    }
    bool ok = read_root(root, rules, error);
    json_decref(root);
    return ok;
}

bool myr_life_read_rules(const char *path, myr_life_rules *rules, myr_error *error)
{
    bytes file;
    if (!file_read(path, &file, error))
        return false;
    bool ok = rules_from_json(file, rules, error) || FAIL_IN(error, "%s", path);
    file_unmap(&file);
    return ok;
}

json_t *json_from_number(double value)
{
    return value == floor(value) ? json_integer((json_int_t)value) : json_real(value);
}

// On failure, releases both and returns NULL, so that calls can be chained.
static json_t *appended(json_t *list, json_t *item)
{
    if (json_array_append_new(list, item) == 0)
        return list;
    json_decref(list);
    return NULL;
}

static json_t *numbers_to_json(const double *numbers, int count)
{
    json_t *list = json_array();
    for (int i = 0; i < count; i++)
        list = appended(list, json_from_number(numbers[i]));
    return list;
}

static json_t *species_to_json(const myr_life_species *species, uint32_t count)
{
    json_t *forces = json_array();
    for (const myr_life_force *force = species->forces; force < species->forces + count; force++)
        forces = appended(forces, json_pack("{sf sf sf sf}", "strength", force->strength, "radius", force->radius,
                                            "collisionStrength", force->collision_strength, "collisionRadius",
                                            force->collision_radius));
    return json_pack("{so sf so}", "color", numbers_to_json(species->color, 4), "spawnWeight", species->spawn_weight,
                     "forces", forces);
}

// What the original lacks is written only where it is used.
static bool add_extensions(json_t *root, const myr_life_rules *rules)
{
    int failed = 0;
    if (rules->law != MYR_LIFE_LAW_LINEAR)
        failed |= json_object_set_new(root, "forceLaw", json_string(myr_life_law_name(rules->law)));
    if (rules->dt != LIFE_DEFAULT_DT)
        failed |= json_object_set_new(root, "dt", json_from_number(rules->dt));
    if (rules->anneal_seconds > 0)
        failed |= json_object_set_new(root, "finalFriction", json_from_number(rules->final_friction)) |
                  json_object_set_new(root, "annealSeconds", json_from_number(rules->anneal_seconds));
    return !failed;
}

char *rules_to_json(const myr_life_rules *rules, myr_error *error)
{
    if (!myr_life_check_rules(rules, error))
        return NULL;
    json_t *species = json_array();
    for (uint32_t i = 0; i < rules->species_count; i++)
        species = appended(species, species_to_json(&rules->species[i], rules->species_count));
    json_t *root =
        json_pack("{sI so so so sb sb sI}", "particleCount", (json_int_t)rules->particle_count, "simulationSize",
                  numbers_to_json(rules->size, is_deep(rules) ? 3 : 2), "friction", json_from_number(rules->friction),
                  "centralForce", json_from_number(rules->central_force), "symmetricForces", rules->symmetric,
                  "loopingBorders", rules->looping, "seed", (json_int_t)rules->seed);
    bool built = add_extensions(root, rules);
    built &= json_object_set_new(root, "species", species) == 0;
    char *json = built ? json_dumps(root, JSON_INDENT(2)) : NULL;
    json_decref(root);
    if (!json)
        error_set(error, MYR_ERROR_MEMORY, "out of memory");
    return json;
}

bool myr_life_write_rules(const myr_life_rules *rules, const char *path, myr_error *error)
{
    char *json = rules_to_json(rules, error);
    if (!json)
        return FAIL_IN(error, "%s", path);
    size_t length = strlen(json);
    json[length++] = '\n';
    bool ok = myr_write_file(path, json, length, error);
    free(json);
    return ok;
}
