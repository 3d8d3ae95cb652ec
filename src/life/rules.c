// Making and checking rules.
#include "life/rules.h"

#include "base/maths.h"
#include "base/memory.h"

#include <string.h>

enum { DEFAULT_COUNT = 65536, DEFAULT_SEED = 958305330 };

// The gallery of the original's article.
static const struct {
    const char *name;
    uint32_t species, seed;
    bool symmetric;
} presets[] = {
    {"sand", 1, 1964178017, true},      {"anemones", 2, 781562033, true},   {"pearls", 2, 470127870, true},
    {"labyrinth", 2, 3856172604, true}, {"cells", 2, 4037789242, true},     {"beacons", 3, 2609318066, true},
    {"weave", 3, 1940662796, true},     {"peacock", 3, 3584546700, false},  {"lichen", 3, 1876301519, false},
    {"rivers", 4, 3588165106, false},   {"contours", 4, 1007650884, false}, {"plankton", 8, 958305330, false},
};

void myr_life_default_rules(myr_life_rules *rules)
{
    memset(rules, 0, sizeof *rules);
    rules->particle_count = DEFAULT_COUNT;
    rules->species_count = 8;
    rules->friction = 10;
    rules->dt = LIFE_DEFAULT_DT;
    rules->seed = DEFAULT_SEED;
    myr_life_fit_world(rules, 2);
    myr_life_generate_species(rules);
}

void myr_life_fit_world(myr_life_rules *rules, uint32_t dimensions)
{
    double growth = (double)rules->particle_count / DEFAULT_COUNT;
    // A particle has about as many neighbours in the cube as in the plane.
    double side = round(256 * cbrt(growth));
    dvec3_store(rules->size, dimensions == 3 ? (dvec3){side, side, side}
                                             : (dvec3){round(1024 * sqrt(growth)), round(576 * sqrt(growth)), 0});
}

static myr_life_force random_force(uint32_t *random)
{
    myr_life_force force;
    double magnitude = 100 * (0.25 + 0.75 * random_unit(random));
    force.strength = random_unit(random) < 0.5 ? magnitude : -magnitude;
    force.collision_strength = (5 + 15 * random_unit(random)) * magnitude;
    force.radius = 2 + 30 * random_unit(random);
    force.collision_radius = 0.5 * random_unit(random) * force.radius;
    return force;
}

void myr_life_generate_species(myr_life_rules *rules)
{
    uint32_t random = rules->seed, count = MIN(rules->species_count, MYR_LIFE_MAX_SPECIES);
    memset(rules->species, 0, sizeof rules->species);
    for (uint32_t mine = 0; mine < count; mine++) {
        myr_life_species *species = &rules->species[mine];
        for (int channel = 0; channel < 3; channel++)
            species->color[channel] = pow(0.25 + 0.75 * random_unit(&random), 2.2);
        species->color[3] = 1;
        for (uint32_t other = 0; other < count; other++)
            species->forces[other] = random_force(&random);
        species->spawn_weight = random_unit(&random);
    }
    for (uint32_t mine = 0; mine < count && rules->symmetric; mine++) {
        for (uint32_t other = 0; other < mine; other++) {
            myr_life_force *a = &rules->species[mine].forces[other], *b = &rules->species[other].forces[mine];
            *a = *b = (myr_life_force){(a->strength + b->strength) / 2, (a->radius + b->radius) / 2,
                                       (a->collision_strength + b->collision_strength) / 2,
                                       (a->collision_radius + b->collision_radius) / 2};
        }
    }
}

const char *myr_life_preset_name(uint32_t index)
{
    return index < COUNT_OF(presets) ? presets[index].name : NULL;
}

bool myr_life_preset(const char *name, myr_life_rules *rules, myr_error *error)
{
    for (size_t i = 0; i < COUNT_OF(presets); i++) {
        if (strcmp(name, presets[i].name) != 0)
            continue;
        myr_life_default_rules(rules);
        rules->species_count = presets[i].species;
        rules->seed = presets[i].seed;
        rules->symmetric = presets[i].symmetric;
        rules->looping = true;
        myr_life_generate_species(rules);
        return true;
    }
    return FAIL(error, MYR_ERROR_ARGUMENT, "there is no preset named \"%.100s\"", name);
}

bool to_count(double value, const char *field, uint32_t most, uint32_t *count, myr_error *error)
{
    if (!(value >= 1 && value <= most && value == floor(value)))
        return FAIL(error, value > most ? MYR_ERROR_LIMIT : MYR_ERROR_ARGUMENT,
                    "%s: must be a whole number from 1 to %u, not %.15g", field, most, value);
    *count = (uint32_t)value;
    return true;
}

// Like the original, it wraps round at 2^32.
bool to_seed(double value, uint32_t *seed, myr_error *error)
{
    if (!(fabs(value) <= 0x1p53 && value == floor(value)))
        return FAIL(error, MYR_ERROR_ARGUMENT, "seed: must be a whole number, not %.15g", value);
    *seed = (uint32_t)(int64_t)value;
    return true;
}

const char *myr_life_law_name(uint32_t law)
{
    static const char *const names[] = {[MYR_LIFE_LAW_LINEAR] = "linear", [MYR_LIFE_LAW_TENT] = "tent"};
    return law < COUNT_OF(names) ? names[law] : NULL;
}

bool parse_law(const char *name, myr_life_law *law, myr_error *error)
{
    for (*law = 0; myr_life_law_name(*law); ++*law)
        if (strcmp(name, myr_life_law_name(*law)) == 0)
            return true;
    return FAIL(error, MYR_ERROR_ARGUMENT, "forceLaw: must be \"linear\" or \"tent\"");
}

static bool check_range(double value, const char *field, double least, double most, myr_error *error)
{
    return (value >= least && value <= most) ||
           FAIL(error, MYR_ERROR_ARGUMENT, "%s: must be a number from %g to %g, not %g", field, least, most, value);
}

static bool check_signed(double value, const char *field, myr_error *error)
{
    return check_range(value, field, -LIFE_MAX_VALUE, LIFE_MAX_VALUE, error);
}

static bool check_unsigned(double value, const char *field, myr_error *error)
{
    return check_range(value, field, 0, LIFE_MAX_VALUE, error);
}

static bool check_species(const myr_life_species *species, uint32_t count, myr_error *error)
{
    for (int channel = 0; channel < 4; channel++)
        if (!check_unsigned(species->color[channel], "color", error))
            return false;
    for (uint32_t other = 0; other < count; other++) {
        const myr_life_force *force = &species->forces[other];
        if (!check_signed(force->strength, "strength", error) || !check_unsigned(force->radius, "radius", error) ||
            !check_signed(force->collision_strength, "collisionStrength", error) ||
            !check_unsigned(force->collision_radius, "collisionRadius", error))
            return FAIL_IN(error, "forces[%u]", other);
    }
    return check_unsigned(species->spawn_weight, "spawnWeight", error);
}

bool myr_life_check_rules(const myr_life_rules *rules, myr_error *error)
{
    uint32_t count;
    if (!to_count(rules->particle_count, "particleCount", MYR_LIFE_MAX_PARTICLES, &count, error) ||
        !to_count(rules->species_count, "speciesCount", MYR_LIFE_MAX_SPECIES, &count, error) ||
        !check_unsigned(rules->friction, "friction", error) ||
        !check_unsigned(rules->final_friction, "finalFriction", error) ||
        !check_unsigned(rules->anneal_seconds, "annealSeconds", error) ||
        !check_signed(rules->central_force, "centralForce", error) || !check_range(rules->dt, "dt", 1e-9, 1e3, error))
        return false;
    if (!myr_life_law_name(rules->law))
        return FAIL(error, MYR_ERROR_ARGUMENT, "forceLaw: %d is not a law", (int)rules->law);
    const char *const sides[] = {"simulationSize (width)", "simulationSize (height)", "simulationSize (depth)"};
    for (int axis = 0; axis < (rules->size[2] == 0 ? 2 : 3); axis++)
        if (!check_range(rules->size[axis], sides[axis], 1e-3, LIFE_MAX_VALUE, error))
            return false;
    double total_weight = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (!check_species(&rules->species[i], count, error))
            return FAIL_IN(error, "species[%u]", i);
        total_weight += rules->species[i].spawn_weight;
    }
    return total_weight > 0 || FAIL(error, MYR_ERROR_ARGUMENT, "spawnWeight: must be above 0 for some species");
}

bool text_to_number(text span, double *value)
{
    return next_number(&span, value) && !skip_blanks(&span);
}
