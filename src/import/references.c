#include "import/references.h"

#include "image/decode.h"

#include <jansson.h>
#include <stdio.h>
#include <sys/stat.h>

enum { MAX_DEPENDENCIES = 65536, NOT_FOUND = -1 };

static bool fail_exhausted(myr_error *error)
{
    return FAIL(error, MYR_ERROR_MEMORY, "out of memory");
}

static bool remember(json_t *table, const void *key, size_t key_size, json_int_t value, myr_error *error)
{
    return json_object_setn_new_nocheck(table, key, key_size, json_integer(value)) == 0 || fail_exhausted(error);
}

bool references_start(references *others, myr_error *error)
{
    return ((others->by_name = json_object()) && (others->by_version = json_object()) &&
            (others->versions = json_object())) ||
           fail_exhausted(error);
}

void references_free(references *others)
{
    for (size_t i = 0; i < others->files.count; i++) {
        file_unmap(&others->files.items[i]->data);
        free(others->files.items[i]->path);
        free(others->files.items[i]);
    }
    free(others->files.items);
    folder_memo_free(&others->folders);
    json_decref(others->by_name);
    json_decref(others->by_version);
    json_decref(others->versions);
}

bool references_check_versions(const references *others, myr_error *error)
{
    folder_memo folders = {0};
    bool are_current = true;
    for (size_t i = 0; are_current && i < others->target->dependencies.count; i++) {
        char path[PATH_MAX];
        const char *written = others->target->dependencies.items[i];
        const json_t *version = json_object_get(others->versions, written); // none if a child process looked
        snprintf(path, sizeof path, "%s", written);
        folder_memo_match(&folders, path);
        are_current = !version || file_check_version(path, (uint64_t)json_integer_value(version), error);
    }
    folder_memo_free(&folders);
    return are_current;
}

// Keeps the path as it is written, since another spelling may come to match it.
static bool add_dependency(references *others, const char *path, uint64_t version, myr_error *error)
{
    if (json_object_get(others->versions, path))
        return true;
    if (others->target->dependencies.count == MAX_DEPENDENCIES)
        return FAIL(error, MYR_ERROR_LIMIT, "its other files would be looked for in more than %d places",
                    MAX_DEPENDENCIES);
    return remember(others->versions, path, strlen(path), (json_int_t)version, error) &&
           text_list_add(&others->target->dependencies, path, error);
}

static bool find_file(references *others, const char *path, uint64_t version, json_int_t *index, myr_error *error)
{
    const json_t *known = json_object_getn(others->by_version, (const char *)&version, sizeof version);
    *index = known ? json_integer_value(known) : (json_int_t)others->files.count;
    referenced_file *added;
    if (known || !ARRAY_RESERVE(others->files, others->files.count + 1, error) || !ALLOCATE(added, 1, error))
        return known;
    added->image = NO_INDEX;
    others->files.items[others->files.count++] = added;
    return copy_text(&added->path, path, error) &&
           remember(others->by_version, &version, sizeof version, *index, error);
}

static bool look_at(references *others, const char *written, json_int_t *index, myr_error *error)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s", written);
    uint64_t version = folder_memo_match(&others->folders, path) ? file_version(path) : 0;
    return add_dependency(others, written, version, error) &&
           (!version || find_file(others, path, version, index, error));
}

const char *references_from_model(const references *others, const char *path)
{
    const char *slash = strrchr(others->model_path, '/');
    size_t folder_length = slash ? slash + 1 - others->model_path : 0;
    return path + (strncmp(path, others->model_path, folder_length) == 0 ? folder_length : 0);
}

// Packs keep the warning, so it must not depend on the working folder.
bool references_warn_of_stand_in(const references *others, const char *name, const referenced_file *used,
                                 myr_error *error)
{
    return model_add_warning(others->target, error, STAND_IN_WARNING, name, references_from_model(others, used->path));
}

// The more of its folders a place has, the sooner it is tried.
static bool search(references *others, const char *referrer, const char *name, json_int_t *index, myr_error *error)
{
    const char *starts[] = {referrer, others->model_path};
    char named[PATH_MAX], place[PATH_MAX];
    if (!path_candidate(named, referrer, name, 0))
        return true;
    for (uint32_t i = 0; *index == NOT_FOUND && path_candidate(place, starts[i % 2], name, i / 2); i++)
        if (!(i % 2 && strcmp(starts[0], starts[1]) == 0) && !look_at(others, place, index, error))
            return false;
    if (*index == NOT_FOUND || strcmp(place, named) == 0)
        return true;
    // A name in a library would read the same as its stand-in from the model's folder.
    const referenced_file *used = others->files.items[*index];
    bool reads_alike = path_candidate(place, others->model_path, name, 0) && strcasecmp(place, used->path) == 0;
    return references_warn_of_stand_in(others, reads_alike ? references_from_model(others, named) : name, used, error);
}

// As references_open, without reading.
static bool locate(references *others, const char *referrer, const char *name, referenced_file **file, myr_error *error)
{
    char key[2 * PATH_MAX];
    snprintf(key, sizeof key, "%s\n%s", referrer, name);
    const json_t *known = json_object_get(others->by_name, key);
    json_int_t index = known ? json_integer_value(known) : NOT_FOUND;
    *file = NULL;
    if (!known &&
        !(search(others, referrer, name, &index, error) && remember(others->by_name, key, strlen(key), index, error)))
        return false;
    if (index != NOT_FOUND)
        *file = others->files.items[index];
    else if (strstr(name, "://") && strncmp(name, "file:", 5) != 0)
        error_set(error, MYR_ERROR_IO, "%.400s: a URL, and only local files are read", name);
    else
        error_set(error, MYR_ERROR_IO, "%.400s: not found, or not a regular file", name);
    return true;
}

static bool read_file(references *others, referenced_file **file, myr_error *error)
{
    if (!*file || (*file)->data.data)
        return true;
    struct stat status;
    if (others->before_reading && stat((*file)->path, &status) == 0)
        others->before_reading(status.st_size);
    if (!file_read((*file)->path, &(*file)->data, error)) {
        *file = NULL;
        return error->status != MYR_ERROR_MEMORY;
    }
    others->allowance.stored += (*file)->is_image ? 0 : (double)(*file)->data.size;
    return true;
}

bool references_open(references *others, const char *referrer, const char *name, referenced_file **file,
                     myr_error *error)
{
    return locate(others, referrer, name, file, error) && read_file(others, file, error);
}

// Turns the failure in `error` into a warning.
static bool leave_out(const references *others, myr_error *error)
{
    return error->status != MYR_ERROR_MEMORY &&
           model_add_warning(others->target, error, "a texture is left out: %s", error->message);
}

bool references_add_image(references *others, bytes encoded, const char *name, uint32_t *index, myr_error *error)
{
    model *target = others->target;
    *index = NO_INDEX;
    uint32_t width, height;
    bool is_sound = image_measure(encoded, &width, &height, error);
    // In a pack, a pixel takes about a byte.
    if (!allowance_take(&others->allowance, (double)encoded.size + (is_sound ? (double)width * height : 0), error))
        return FAIL_IN(error, "with the texture %s", name);
    if (!is_sound || (others->checks_images && !image_check(encoded, error))) {
        error_prefix(error, "%s", name);
        return leave_out(others, error);
    }
    model_image image = {.size = encoded.size};
    if (!ARRAY_RESERVE(target->images, target->images.count + 1, error) || !ALLOCATE_BIG(image.data, image.size, error))
        return false;
    memcpy(image.data, encoded.data, image.size);
    *index = (uint32_t)target->images.count++;
    target->images.items[*index] = image;
    return true;
}

bool references_add_image_file(references *others, const char *referrer, const char *name, uint32_t *index,
                               myr_error *error)
{
    *index = NO_INDEX;
    referenced_file *file;
    if (!locate(others, referrer, name, &file, error))
        return false;
    if (file && file->is_image) {
        *index = file->image;
        return true;
    }
    bool was_open = file && file->data.data;
    if (!read_file(others, &file, error))
        return false;
    if (!file)
        return leave_out(others, error);
    bool added = references_add_image(others, file->data, name, &file->image, error);
    file->is_image = true;
    if (!was_open)
        file_unmap(&file->data);
    *index = file->image;
    return added && (*index == NO_INDEX || copy_text(&others->target->images.items[*index].path, file->path, error));
}
