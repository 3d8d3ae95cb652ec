// Share links.
#include "base/memory.h"
#include "base/percent.h"
#include "life/rules.h"

#include <stdio.h>
#include <string.h>

#define ORIGINAL_PAGE "https://lisyarus.github.io/webgpu/particle-life.html"

enum { MAX_VALUE = 64 };

static const struct {
    const char *name;
    size_t offset;  // of a double in the rules
    bool extension; // the original lacks it, so it is written only if it is not `usual`
    double usual;
} numbers[] = {
    {"friction", .offset = offsetof(myr_life_rules, friction)},
    {"centralForce", .offset = offsetof(myr_life_rules, central_force)},
    {"width", .offset = offsetof(myr_life_rules, size[0])},
    {"height", .offset = offsetof(myr_life_rules, size[1])},
    {"depth", offsetof(myr_life_rules, size[2]), true, 0},
    {"dt", offsetof(myr_life_rules, dt), true, LIFE_DEFAULT_DT},
    {"finalFriction", offsetof(myr_life_rules, final_friction), true, 0},
    {"annealSeconds", offsetof(myr_life_rules, anneal_seconds), true, 0},
};

// Undoes the escapes of a query. A value that is too long becomes one that nothing accepts.
static void unescape(text span, char value[MAX_VALUE])
{
    size_t length = 0;
    while (span.at < span.end && length + 1 < MAX_VALUE)
        value[length++] = take_unescaped(&span.at, span.end);
    value[length] = '\0';
    if (span.at < span.end)
        value[0] = '?';
}

// The first value of that name, as a browser would give it.
static bool find_value(text query, const char *name, char value[MAX_VALUE])
{
    size_t length = strlen(name);
    while (query.at < query.end) {
        const char *end = memchr(query.at, '&', query.end - query.at);
        end = end ? end : query.end;
        if ((size_t)(end - query.at) > length && memcmp(query.at, name, length) == 0 && query.at[length] == '=') {
            unescape((text){query.at + length + 1, end}, value);
            return true;
        }
        query.at = end + (end < query.end);
        // As it is copied from a page's source.
        query.at += query.end - query.at >= 4 && memcmp(query.at, "amp;", 4) == 0 ? 4 : 0;
    }
    return false;
}

static bool read_number(text query, const char *name, double *number, myr_error *error)
{
    char value[MAX_VALUE];
    return !find_value(query, name, value) || text_to_number((text){value, value + strlen(value)}, number) ||
           FAIL(error, MYR_ERROR_FORMAT, "%s: must be a number", name);
}

static bool is_true(text query, const char *name)
{
    char value[MAX_VALUE];
    return find_value(query, name, value) && strcmp(value, "true") == 0;
}

static bool read_query(text query, myr_life_rules *rules, myr_error *error)
{
    myr_life_default_rules(rules);
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        if (!read_number(query, numbers[i].name, (double *)((char *)rules + numbers[i].offset), error))
            return false;
    rules->symmetric = is_true(query, "symmetricForces");
    rules->looping = is_true(query, "loopingBorders");
    char law[MAX_VALUE];
    double particles = rules->particle_count, species = rules->species_count, seed = rules->seed;
    if (!read_number(query, "particleCount", &particles, error) ||
        !to_count(particles, "particleCount", MYR_LIFE_MAX_PARTICLES, &rules->particle_count, error) ||
        !read_number(query, "speciesCount", &species, error) ||
        !to_count(species, "speciesCount", MYR_LIFE_MAX_SPECIES, &rules->species_count, error) ||
        !read_number(query, "seed", &seed, error) || !to_seed(seed, &rules->seed, error) ||
        (find_value(query, "forceLaw", law) && !parse_law(law, &rules->law, error)))
        return false;
    myr_life_generate_species(rules);
    return myr_life_check_rules(rules, error);
}

bool myr_life_parse_link(const char *link, myr_life_rules *rules, myr_error *error)
{
    text query = trimmed((text){link, link + strcspn(link, "#")});
    const char *mark = memchr(query.at, '?', query.end - query.at);
    query.at = mark ? mark + 1 : query.at;
    return read_query(query, rules, error) || FAIL_IN(error, "the link");
}

bool myr_life_format_link(const myr_life_rules *rules, char link[MYR_LIFE_MAX_LINK], myr_error *error)
{
    if (!myr_life_check_rules(rules, error))
        return false;
    // The longest link is 470 characters.
    int length = sprintf(link, ORIGINAL_PAGE "?particleCount=%u&speciesCount=%u&symmetricForces=%s&loopingBorders=%s",
                         rules->particle_count, rules->species_count, rules->symmetric ? "true" : "false",
                         rules->looping ? "true" : "false");
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        double number = *(const double *)((const char *)rules + numbers[i].offset);
        if (numbers[i].extension && number == numbers[i].usual)
            continue;
        char value[MAX_VALUE] = "";
        json_t *json = json_from_number(number);
        size_t written = json_dumpb(json, value, sizeof value - 1, JSON_ENCODE_ANY);
        json_decref(json);
        if (!written)
            return FAIL(error, MYR_ERROR_MEMORY, "out of memory");
        length += sprintf(link + length, "&%s=%s", numbers[i].name, value);
    }
    if (rules->law != MYR_LIFE_LAW_LINEAR)
        length += sprintf(link + length, "&forceLaw=%s", myr_life_law_name(rules->law));
    sprintf(link + length, "&seed=%u", rules->seed);
    return true;
}
