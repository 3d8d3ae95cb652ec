// Particle Life's rules, links and states. What is read must also survive being written and read again.
#include "base/memory.h"
#include "life/state.h"
#include "targets.h"

#include <xxhash.h>

bool fuzz_life_rules(const char *path, bytes input, myr_error *error)
{
    (void)path;
    myr_life_rules rules, again;
    if (!rules_from_json(input, &rules, error))
        return false;
    char *json = rules_to_json(&rules, error);
    REQUIRE(json && rules_from_json((bytes){(const uint8_t *)json, strlen(json)}, &again, error));
    REQUIRE(again.particle_count == rules.particle_count && again.species_count == rules.species_count &&
            again.seed == rules.seed && again.dt == rules.dt && again.size[2] == rules.size[2]);
    free(json);
    return true;
}

bool fuzz_life_link(const char *path, bytes input, myr_error *error)
{
    (void)path;
    myr_life_rules rules;
    char *typed = fuzz_text(input), link[MYR_LIFE_MAX_LINK], again[MYR_LIFE_MAX_LINK];
    bool read = myr_life_parse_link(typed, &rules, error);
    free(typed);
    REQUIRE(!read || (myr_life_format_link(&rules, link, error) && myr_life_parse_link(link, &rules, error) &&
                      myr_life_format_link(&rules, again, error) && strcmp(link, again) == 0));
    return read;
}

bool fuzz_life_csv(const char *path, bytes input, myr_error *error)
{
    (void)path;
    myr_life_state state = {0};
    bool read = csv_read_state(input, &state, error);
    for (uint32_t i = 0; read && i < state.count; i++)
        REQUIRE(state.particles[i].species < MYR_LIFE_MAX_SPECIES && isfinite(state.particles[i].position[0]));
    myr_life_free_state(&state);
    return read;
}

// The input lacks the checksum, which would stop nearly every mutation.
bool fuzz_life_state(const char *path, bytes input, myr_error *error)
{
    XXH64_hash_t checksum = XXH3_64bits(input.data, input.size);
    uint8_t *sealed;
    REQUIRE(ALLOCATE(sealed, input.size + sizeof checksum, error));
    memcpy(sealed, input.data, input.size);
    memcpy(sealed + input.size, &checksum, sizeof checksum);
    fuzz_save(path, (bytes){sealed, input.size + sizeof checksum});
    free(sealed);
    myr_life_state state;
    bool ok = myr_life_read_state(path, &state, error) && myr_life_check_state(&state, state.rules, error);
    myr_life_free_state(&state);
    return ok;
}
