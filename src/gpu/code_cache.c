// A file is a checksum, then the driver's data: drivers crash on damaged data.
#include "gpu/code_cache.h"

#include <stdio.h>
#include <xxhash.h>

static bool entry_path(const myr_device *device, uint64_t key, char path[PATH_MAX], myr_error *error)
{
    char cache[PATH_MAX], folder[PATH_MAX];
    unsigned long long name = XXH3_64bits_withSeed(device->properties.pipelineCacheUUID, VK_UUID_SIZE, key);
    return user_cache_directory(cache, error) && snprintf(folder, PATH_MAX, "%s/pipelines", cache) < PATH_MAX &&
           make_directories(folder, error) && snprintf(path, PATH_MAX, "%s/%016llx.bin", folder, name) < PATH_MAX;
}

bytes code_cache_read(const myr_device *device, uint64_t key, bytes *file)
{
    myr_error ignored;
    char path[PATH_MAX];
    XXH128_hash_t checksum;
    *file = (bytes){0};
    if (!entry_path(device, key, path, &ignored) || !file_map(path, file, &ignored) || file->size <= sizeof checksum)
        return (bytes){0};
    memcpy(&checksum, file->data, sizeof checksum);
    bytes code = {file->data + sizeof checksum, file->size - sizeof checksum};
    return XXH128_isEqual(XXH3_128bits(code.data, code.size), checksum) ? code : (bytes){0};
}

bool code_cache_write(const myr_device *device, uint64_t key, bytes code)
{
    myr_error ignored;
    char path[PATH_MAX];
    output_file file;
    XXH128_hash_t checksum = XXH3_128bits(code.data, code.size);
    if (!entry_path(device, key, path, &ignored) || !output_open(&file, path, &ignored))
        return false;
    if (output_write(&file, &checksum, sizeof checksum, &ignored) &&
        output_write(&file, code.data, code.size, &ignored))
        return output_commit(&file, &ignored);
    output_discard(&file);
    return false;
}
