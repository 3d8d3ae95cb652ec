// Reading and writing states, and their binary form, which docs/life.md describes.
#include "base/input.h"
#include "base/memory.h"
#include "life/state.h"

#include <string.h>
#include <xxhash.h>

#define MAGIC "MYRLIFE"

enum { VERSION = 1 };

// Little-endian. The rules follow as JSON, then the particles, then a checksum of all that came before.
typedef struct state_header {
    char magic[8];
    uint32_t version;
    uint32_t header_bytes; // so that fields can be added
    uint32_t rules_bytes, count;
    uint64_t step;
} state_header;

static size_t axis_bytes(const myr_life_rules *rules)
{
    return (is_deep(rules) ? 3 : 2) * sizeof(float);
}

// Position, velocity, and a byte for the species.
static size_t record_bytes(const myr_life_rules *rules)
{
    return 2 * axis_bytes(rules) + 1;
}

static bool read_header(bytes file, state_header *header, myr_error *error)
{
    XXH64_hash_t checksum;
    if (file.size < sizeof header->magic || memcmp(file.data, MAGIC, sizeof header->magic) != 0)
        return FAIL(error, MYR_ERROR_FORMAT, "not a Particle Life state; the name of a CSV state must end in .csv");
    if (file.size < sizeof *header + sizeof checksum)
        return FAIL(error, MYR_ERROR_FORMAT, "the state is truncated");
    memcpy(header, file.data, sizeof *header);
    if (header->version > VERSION)
        return FAIL(error, MYR_ERROR_UNSUPPORTED, "the state is of version %u and needs a newer Myriad",
                    header->version);
    if (header->count > MYR_LIFE_MAX_PARTICLES)
        return FAIL(error, MYR_ERROR_LIMIT, "the state claims %u particles, and the limit is %d", header->count,
                    MYR_LIFE_MAX_PARTICLES);
    size_t size = file.size - sizeof checksum;
    memcpy(&checksum, file.data + size, sizeof checksum);
    return (checksum == XXH3_64bits(file.data, size) && (uint64_t)header->header_bytes + header->rules_bytes <= size) ||
           FAIL(error, MYR_ERROR_FORMAT, "the state is truncated or damaged");
}

static bool binary_read_state(bytes file, myr_life_state *state, myr_error *error)
{
    state_header header;
    if (!read_header(file, &header, error) || !ALLOCATE(state->rules, 1, error) ||
        !rules_from_json((bytes){file.data + header.header_bytes, header.rules_bytes}, state->rules, error))
        return false;
    const uint8_t *record = file.data + header.header_bytes + header.rules_bytes;
    size_t axes = axis_bytes(state->rules), stride = record_bytes(state->rules);
    if ((uint64_t)header.count * stride != file.size - sizeof(XXH64_hash_t) - (size_t)(record - file.data))
        return FAIL(error, MYR_ERROR_FORMAT, "the state's size does not match its %u particles", header.count);
    if (!ALLOCATE(state->particles, header.count, error))
        return false;
    state->count = header.count;
    state->step = header.step;
    for (uint32_t i = 0; i < header.count; i++, record += stride) {
        memcpy(state->particles[i].position, record, axes);
        memcpy(state->particles[i].velocity, record + axes, axes);
        state->particles[i].species = record[2 * axes];
    }
    return true;
}

static bool write_records(const myr_life_state *state, const char *rules, output_file *file, myr_error *error)
{
    state_header header = {MAGIC, VERSION, sizeof header, (uint32_t)strlen(rules), state->count, state->step};
    size_t axes = axis_bytes(state->rules), stride = record_bytes(state->rules);
    size_t size = sizeof header + header.rules_bytes + state->count * stride;
    uint8_t *data;
    if (!ALLOCATE(data, size, error))
        return false;
    memcpy(data, &header, sizeof header);
    memcpy(data + sizeof header, rules, header.rules_bytes);
    uint8_t *record = data + sizeof header + header.rules_bytes;
    for (uint32_t i = 0; i < state->count; i++, record += stride) {
        memcpy(record, state->particles[i].position, axes);
        memcpy(record + axes, state->particles[i].velocity, axes);
        record[2 * axes] = (uint8_t)state->particles[i].species;
    }
    XXH64_hash_t checksum = XXH3_64bits(data, size);
    bool ok = output_write(file, data, size, error) && output_write(file, &checksum, sizeof checksum, error);
    free(data);
    return ok;
}

static bool binary_write_state(const myr_life_state *state, output_file *file, myr_error *error)
{
    char *rules = rules_to_json(state->rules, error);
    bool ok = rules && write_records(state, rules, file, error);
    free(rules);
    return ok;
}

bool myr_life_read_state(const char *path, myr_life_state *state, myr_error *error)
{
    bytes file;
    *state = (myr_life_state){0};
    if (!file_read(path, &file, error))
        return false;
    bool ok = (path_has_extension(path, ".csv") ? csv_read_state : binary_read_state)(file, state, error);
    file_unmap(&file);
    if (ok)
        return true;
    myr_life_free_state(state);
    return FAIL_IN(error, "%s", path);
}

bool myr_life_write_state(const myr_life_state *state, const char *path, myr_error *error)
{
    if (!state->rules)
        return FAIL(error, MYR_ERROR_ARGUMENT, "%s: a state needs its rules to be written", path);
    if (!myr_life_check_state(state, state->rules, error))
        return FAIL_IN(error, "%s", path);
    output_file file;
    if (!output_open(&file, path, error))
        return false;
    if ((path_has_extension(path, ".csv") ? csv_write_state : binary_write_state)(state, &file, error))
        return output_commit(&file, error);
    output_discard(&file);
    return false;
}
