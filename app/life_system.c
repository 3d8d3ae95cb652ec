#include "life_system.h"

#include "outputs.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define NOT_CHOSEN UINT32_MAX
#define MAX_VALUE 1e9

static const char *border_name(uint32_t index)
{
    return (const char *[]){[false] = "walls", [true] = "looping", NULL}[index];
}

bool parse_whole(const option *spec, const char *text, void *field, myr_error *error)
{
    uint32_t value;
    if (!parse_count(spec, text, &value, error))
        return false;
    *(double *)field = value;
    return true;
}

static bool parse_world(const option *spec, const char *text, void *field, myr_error *error)
{
    double *size = field;
    size[2] = 0;
    for (int axis = 0; axis < 3; axis++) {
        char number[64] = "";
        size_t length = strcspn(text, "xX");
        memcpy(number, text, length < sizeof number ? length : 0);
        if (!parse_number(spec, number, &size[axis], error) || (axis == 0 && !text[length]))
            break;
        if (!text[length])
            return true;
        text += length + 1;
    }
    return FAIL(error, MYR_ERROR_ARGUMENT, "expected WIDTHxHEIGHT or WIDTHxHEIGHTxDEPTH, each from %g to %g", spec->min,
                spec->max);
}

#define SYSTEM(field) .offset = offsetof(system_settings, field)

const option system_options[] = {
    {"--preset", "NAME", "A system of the gallery", parse_choice, SYSTEM(preset), .choice = myr_life_preset_name},
    {"--seed", "N", "Makes the species and places the particles", parse_whole, SYSTEM(seed), .max = UINT32_MAX},
    {"--species", "N", "Kinds of particle (default 8)", parse_count, SYSTEM(species), .min = 1,
     .max = MYR_LIFE_MAX_SPECIES},
    {"--symmetric", NULL, "Make each pair of species act alike on each other", parse_switch, SYSTEM(symmetric)},
    {"--count", "N", "Particles (default 65536); a world of no set size grows with them", parse_count, SYSTEM(count),
     .min = 1, .max = MYR_LIFE_MAX_PARTICLES},
    {"--world", "WxH[xD]", "The world's size (default 1024x576)", parse_world, SYSTEM(world), .min = 0.001,
     .max = MAX_VALUE},
    {"--3d", NULL, "Simulate in a cube", parse_switch, SYSTEM(deep)},
    {"--borders", "NAME", "What the world's edges do", parse_choice, SYSTEM(borders), .choice = border_name},
    {"--law", "NAME", "How force varies with distance", parse_choice, SYSTEM(law), .choice = myr_life_law_name},
    {"--friction", "N", "Per second (default 10)", parse_number, SYSTEM(friction), .max = MAX_VALUE},
    {"--final-friction", "N", "With --anneal, the friction to end at", parse_number, SYSTEM(final_friction),
     .max = MAX_VALUE},
    {"--anneal", "SECONDS", "Move to the final friction in this time", parse_number, SYSTEM(anneal_seconds),
     .max = MAX_VALUE},
    {"--central-force", "N", "Pull towards the middle (default 0)", parse_number, SYSTEM(central_force),
     .min = -MAX_VALUE, .max = MAX_VALUE},
    {"--dt", "SECONDS", "Length of a step (default 1/60)", parse_number, SYSTEM(dt), .min = 1e-9, .max = 1000},
    {"--load-state", "FILE", "Start from a .csv or binary state", parse_text, SYSTEM(state_path)},
    {"--first-step", "N", "Steps that a .csv state has behind it, to resume annealing", parse_whole, SYSTEM(first_step),
     .max = UINT32_MAX},
    {0},
};

system_settings default_system_settings(void)
{
    return (system_settings){.preset = NOT_CHOSEN,
                             .law = NOT_CHOSEN,
                             .borders = NOT_CHOSEN,
                             .seed = NAN,
                             .first_step = NAN,
                             .world = {NAN, NAN, NAN},
                             .friction = NAN,
                             .final_friction = NAN,
                             .anneal_seconds = NAN,
                             .central_force = NAN,
                             .dt = NAN};
}

const char *rules_path(const system_settings *settings)
{
    const char *source = settings->source;
    bool is_link = source && (strstr(source, "://") || strpbrk(source, "?=")) && access(source, F_OK) != 0;
    return is_link ? NULL : source;
}

static double given_or(double value, double otherwise)
{
    return isnan(value) ? otherwise : value;
}

// A file, a link or a preset comes before the rules inside a binary state.
static bool read_sources(const system_settings *settings, life_system *system, bool *sized, myr_error *error)
{
    myr_life_rules *rules = &system->rules;
    if (settings->state_path && !myr_life_read_state(settings->state_path, &system->start, error))
        return false;
    *sized = settings->source || system->start.rules;
    system->generated = !rules_path(settings);
    if (rules_path(settings))
        return myr_life_read_rules(settings->source, rules, error);
    if (settings->source)
        return myr_life_parse_link(settings->source, rules, error);
    if (settings->preset != NOT_CHOSEN && !myr_life_preset(myr_life_preset_name(settings->preset), rules, error))
        return false;
    if (settings->preset == NOT_CHOSEN)
        myr_life_default_rules(rules);
    if (system->start.rules && settings->preset != NOT_CHOSEN)
        memcpy(rules->size, system->start.rules->size, sizeof rules->size);
    else if (system->start.rules) {
        *rules = *system->start.rules;
        system->generated = false;
    }
    return true;
}

static const char *conflict(const system_settings *settings, const life_system *system)
{
    const myr_life_rules *rules = &system->rules;
    if (settings->deep && settings->world[2] == 0)
        return "--3d needs a --world with a depth";
    if (settings->count && system->start.count && settings->count != system->start.count)
        return "--count differs from the number of particles in the state";
    if (!system->generated && settings->species && settings->species != rules->species_count)
        return "--species differs from the number that the rules list";
    if (!system->generated && settings->symmetric && !rules->symmetric)
        return "--symmetric applies to generated species, not to those of a file";
    if (!isnan(settings->final_friction) && given_or(settings->anneal_seconds, rules->anneal_seconds) == 0)
        return "--final-friction needs --anneal SECONDS";
    if (settings->anneal_seconds > 0 && isnan(settings->final_friction) && rules->anneal_seconds == 0)
        return "--anneal needs --final-friction N";
    if (!isnan(settings->first_step) && !settings->state_path)
        return "--first-step needs --load-state";
    return NULL;
}

static void override_rules(const system_settings *settings, bool sized, life_system *system)
{
    myr_life_rules *rules = &system->rules;
    rules->particle_count = settings->count ? settings->count : rules->particle_count;
    rules->species_count = settings->species ? settings->species : rules->species_count;
    rules->seed = (uint32_t)given_or(settings->seed, rules->seed);
    rules->symmetric |= settings->symmetric;
    rules->law = settings->law == NOT_CHOSEN ? rules->law : (myr_life_law)settings->law;
    rules->looping = settings->borders == NOT_CHOSEN ? rules->looping : settings->borders;
    rules->friction = given_or(settings->friction, rules->friction);
    rules->final_friction = given_or(settings->final_friction, rules->final_friction);
    rules->anneal_seconds = given_or(settings->anneal_seconds, rules->anneal_seconds);
    rules->central_force = given_or(settings->central_force, rules->central_force);
    rules->dt = given_or(settings->dt, rules->dt);
    if (!isnan(settings->world[0]))
        memcpy(rules->size, settings->world, sizeof rules->size);
    else if (!sized || (settings->deep && rules->size[2] == 0))
        myr_life_fit_world(rules, settings->deep ? 3 : 2);
    if (system->generated)
        myr_life_generate_species(rules);
    rules->particle_count = system->start.count ? system->start.count : rules->particle_count;
    system->start.step = isnan(settings->first_step) ? system->start.step : (uint64_t)settings->first_step;
}

int load_system(const system_settings *settings, const char *command, life_system *system)
{
    myr_error error;
    bool sized;
    if (settings->source && settings->preset != NOT_CHOSEN)
        return usage_error(command, "give either --preset or rules, not both");
    if (rules_path(settings) && has_extension(settings->source, ".csv"))
        return usage_error(command, "%s: this is a state, not rules: give it with --load-state", settings->source);
    if (!read_sources(settings, system, &sized, &error))
        return report_failure(&error);
    if (conflict(settings, system))
        return usage_error(command, "%s", conflict(settings, system));
    override_rules(settings, sized, system);
    if (!myr_life_check_rules(&system->rules, &error))
        return report_failure(&error);
    if (!myr_life_check_state(&system->start, &system->rules, &error)) {
        say("%s: %s", settings->state_path, error.message);
        return EXIT_FAILURE;
    }
    if (settings->state_path && !system->start.rules && system->rules.anneal_seconds > 0 && isnan(settings->first_step))
        say("warning: %s: a CSV state has no clock, so annealing starts afresh; to resume it, add --first-step",
            settings->state_path);
    return EXIT_SUCCESS;
}
