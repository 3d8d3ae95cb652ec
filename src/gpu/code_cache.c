// A file is a checksum, then the driver's data: drivers crash on damaged data.
#include "gpu/code_cache.h"

#include "base/cache_folder.h"

#include <stdio.h>
#include <string.h>
#include <xxhash.h>

#define ENTRY_SUFFIX ".bin"

enum { KEYS_PER_TRIM = 16 }; // as a first run writes dozens of entries

// Unlike hosts may share the folder, and the CPU driver's UUID says nothing of its compiler or its vector width.
static uint64_t name_for(const VkPhysicalDeviceProperties *driver, uint64_t key)
{
    const uint32_t numbers[] = {driver->vendorID, driver->deviceID, driver->driverVersion};
    key = XXH3_64bits_withSeed(numbers, sizeof numbers, key);
    key = XXH3_64bits_withSeed(driver->deviceName, strlen(driver->deviceName), key);
    return XXH3_64bits_withSeed(driver->pipelineCacheUUID, VK_UUID_SIZE, key);
}

static bool entry_path(const myr_device *device, uint64_t key, char path[PATH_MAX], myr_error *error)
{
    char cache[PATH_MAX], folder[PATH_MAX];
    unsigned long long name = name_for(&device->properties, key);
    return user_cache_directory(cache, error) && snprintf(folder, PATH_MAX, "%s/pipelines", cache) < PATH_MAX &&
           make_directories(folder, error) &&
           snprintf(path, PATH_MAX, "%s/%016llx" ENTRY_SUFFIX, folder, name) < PATH_MAX;
}

bytes code_cache_read(const myr_device *device, uint64_t key, bytes *file)
{
    myr_error ignored;
    char path[PATH_MAX];
    XXH128_hash_t checksum;
    *file = (bytes){0};
    if (!entry_path(device, key, path, &ignored) || !file_map(path, file, &ignored) || file->size <= sizeof checksum)
        return (bytes){0};
    cache_mark_used(path);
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
    if (!entry_path(device, key, path, &ignored))
        return false;
    if (key % KEYS_PER_TRIM == 0)
        cache_folder_trim(path, ENTRY_SUFFIX, CODE_CACHE_LIMIT_BYTES);
    if (!output_open(&file, path, &ignored))
        return false;
    if (output_write(&file, &checksum, sizeof checksum, &ignored) &&
        output_write(&file, code.data, code.size, &ignored))
        return output_commit(&file, &ignored);
    output_discard(&file);
    return false;
}
