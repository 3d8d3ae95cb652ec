// From a path or a model to an open pack.
#include "pack/load.h"

#include "import/import.h"
#include "pack/build.h"
#include "pack/hull.h"
#include "pack/preview.h"
#include "pack/reader.h"
#include "pack/stages.h"

#include <sys/stat.h>

static const myr_load_desc default_desc;

static pack *build_in_memory(const model *source, const char *name, const myr_load_desc *desc, myr_error *error)
{
    pack_sink sink = {0};
    if (pack_build(source, desc, (bytes){0}, &sink, error))
        return pack_open_memory((bytes){sink.memory.items, sink.memory.count}, name, error);
    free(sink.memory.items);
    error_prefix(error, "%s", name);
    return NULL;
}

// Commits or discards `file`.
static bool build_to_file(const model *source, const char *name, const myr_load_desc *desc, bytes stamp,
                          output_file *file, myr_error *error)
{
    pack_sink sink = {.file = file};
    if (pack_build(source, desc, stamp, &sink, error))
        return output_commit(file, error);
    output_discard(file);
    return error->status != MYR_ERROR_IO && FAIL_IN(error, "%s", name);
}

pack *pack_from_model(model *source, const char *name, const myr_load_desc *desc, myr_error *error)
{
    pack *built = build_in_memory(source, name, desc ? desc : &default_desc, error);
    model_free(source);
    return built;
}

pack *pack_build_entry(const model *source, const char *entry, const cache_stamp *stamp, const char *name,
                       const myr_load_desc *desc, myr_error *error)
{
    output_file file;
    if (!output_open(&file, entry, error) ||
        !build_to_file(source, name, desc, (bytes){stamp->items, stamp->count}, &file, error))
        return NULL;
    cache_trim(entry, CACHE_LIMIT_BYTES);
    return pack_open_file(entry, name, error);
}

static pack *build_in_cache(const model *source, const char *path, const myr_load_desc *desc, cache_stamp *stamp,
                            myr_error *error)
{
    char entry[PATH_MAX];
    for (size_t i = 0; i < source->dependencies.count; i++)
        if (!cache_stamp_add(stamp, source->dependencies.items[i], error))
            return NULL;
    return cache_entry_path(entry, path, desc, error) ? pack_build_entry(source, entry, stamp, path, desc, error)
                                                      : NULL;
}

static pack *build_anywhere(const model *source, const char *path, const myr_load_desc *desc, cache_stamp *stamp,
                            myr_error *error)
{
    if (desc->no_cache)
        return build_in_memory(source, path, desc, error);
    pack *built = build_in_cache(source, path, desc, stamp, error);
    // The pack of a model that overflowed the memory cap would break it.
    if (built || spill_has_overflowed(source->spill))
        return built;
    myr_error cause = *error;
    if ((built = build_in_memory(source, path, desc, error)))
        report_warning(&desc->observer, "%s will be built again next time: %s", path, cause.message);
    return built;
}

// A preview keeps the meshes and reads them in any order, so they must fit in memory.
static bool wants_preview(const model *source, const char *path, const myr_load_desc *desc, const cache_stamp *stamp)
{
    if (desc->hierarchy == MYR_HIERARCHY_ALWAYS || !is_big_model(source))
        return false;
    if (desc->hierarchy == MYR_HIERARCHY_NEVER)
        return true;
    char entry[PATH_MAX];
    myr_error ignored;
    return !spill_has_overflowed(source->spill) &&
           (desc->no_cache || !cache_entry_path(entry, path, desc, &ignored) || !cache_was_seen(entry, stamp));
}

static pack *import_and_build(const char *path, myr_load_desc desc, myr_error *error)
{
    model source = {0};
    cache_stamp stamp = {0};
    pack *built = NULL;
    staged_progress stages;
    desc.observer = stages_start(&stages, path, desc.observer);
    if (desc.hierarchy != MYR_HIERARCHY_ALWAYS && desc.build_memory_mib == 0)
        desc.build_memory_mib = memory_ceiling_mib(); // so that more models can have a preview
    // Stamped before it is read, so that a change meanwhile leaves the entry stale.
    if (cache_stamp_add(&stamp, path, error) && import_model(path, &desc, &source, error)) {
        if (!wants_preview(&source, path, &desc, &stamp))
            built = build_anywhere(&source, path, &desc, &stamp, error);
        else if ((built = pack_preview(&source, path, desc.threads, error)))
            report_progress(&desc.observer, BUILDING_TASK, 1);
    }
    free(stamp.items);
    model_free(&source);
    return built;
}

static pack *open_or_build(const char *path, const myr_load_desc *desc, myr_error *error)
{
    if (path_has_extension(path, ".myr"))
        return pack_open_file(path, path, error);
    char entry[PATH_MAX];
    myr_error ignored;
    cache_lock lock = {0};
    pack *result = NULL;
    // What does without a hierarchy is wanted at once.
    if (!desc->no_cache && cache_entry_path(entry, path, desc, &ignored))
        result = desc->hierarchy == MYR_HIERARCHY_NEVER ? cache_open(entry, path)
                                                        : cache_open_or_lock(entry, path, &desc->observer, &lock);
    result = result ? result : import_and_build(path, *desc, error);
    cache_unlock(&lock);
    return result;
}

pack *pack_load(const char *path, const myr_load_desc *desc, myr_error *error)
{
    desc = desc ? desc : &default_desc;
    pack *loaded = open_or_build(path, desc, error);
    if (loaded)
        pack_report_warnings(loaded, &desc->observer);
    return loaded;
}

static bool is_same_file(const char *a, const char *b)
{
    struct stat first, second;
    return stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

bool myr_build_pack(const char *model_path, const char *pack_path, const myr_load_desc *desc, myr_error *error)
{
    desc = desc ? desc : &default_desc;
    if (path_has_extension(model_path, ".myr"))
        return FAIL(error, MYR_ERROR_ARGUMENT, "%s: this is already a pack", model_path);
    if (is_same_file(model_path, pack_path))
        return FAIL(error, MYR_ERROR_ARGUMENT, "%s: the pack would overwrite its model", pack_path);
    output_file file;
    model source = {0};
    char folder[PATH_MAX];
    if (!path_beside(folder, pack_path, ".", error) || !output_open(&file, pack_path, error))
        return false;
    staged_progress stages;
    myr_load_desc staged = *desc;
    staged.observer = stages_start(&stages, model_path, desc->observer);
    staged.cache_dir = folder; // for temporary files
    if (!import_model(model_path, &staged, &source, error)) {
        output_discard(&file);
        return false;
    }
    for (size_t i = 0; i < source.warnings.count; i++)
        report_warning(&desc->observer, "%s: %s", model_path, source.warnings.items[i]);
    bool built = build_to_file(&source, model_path, &staged, (bytes){0}, &file, error);
    model_free(&source);
    return built;
}
