// Parsing a scene file, and laying it over the file that it extends.
#include "scene/file/scene_file.h"

enum { MAX_FILE_BYTES = 256 << 20, MAX_BASES = 8 };

static json_t *parse_document(const char *path, myr_error *error)
{
    bytes file;
    if (!file_map(path, &file, error))
        return NULL;
    json_t *root = NULL;
    json_error_t cause;
    size_t mark = file.size >= 3 && memcmp(file.data, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
    if (file.size > MAX_FILE_BYTES)
        error_set(error, MYR_ERROR_LIMIT, "%s: a scene file may be at most %d MiB", path, MAX_FILE_BYTES >> 20);
    else if (!(root = json_loadb((const char *)file.data + mark, file.size - mark,
                                 JSON_REJECT_DUPLICATES | JSON_DECODE_INT_AS_REAL, &cause)))
        error_set(error, MYR_ERROR_FORMAT, "%s:%d:%d: not valid UTF-8 JSON: %s", path, cause.line, cause.column,
                  cause.text);
    file_unmap(&file);
    return root;
}

// The root's lists of things are joined. Other lists are replaced whole, as they are vectors or paths.
static bool merge(json_t *base, json_t *changes, bool is_root) // NOLINT(misc-no-recursion): the parser limits depth
{
    bool ok = true;
    for (void *entry = json_object_iter(changes); ok && entry; entry = json_object_iter_next(changes, entry)) {
        const char *key = json_object_iter_key(entry);
        json_t *value = json_object_iter_value(entry), *old = json_object_get(base, key);
        if (json_is_null(value))
            json_object_del(base, key);
        else if (json_is_object(value) && json_is_object(old))
            ok = merge(old, value, false);
        else if (is_root && json_is_array(value) && json_is_array(old) && strcmp(key, "camera_path") != 0)
            ok = json_array_extend(old, value) == 0;
        else
            ok = json_object_set(base, key, value) == 0;
    }
    return ok;
}

static bool lay_over(json_t *base, json_t *changes, myr_error *error)
{
    if (!json_is_object(base))
        return FAIL(error, MYR_ERROR_FORMAT, "expected an object");
    double version = json_number_value(json_object_get(base, "version"));
    if (version > json_number_value(json_object_get(changes, "version")))
        json_object_del(changes, "version");
    if (json_object_get(changes, "camera"))
        json_object_del(base, "camera_path");
    if (json_object_get(changes, "camera_path"))
        json_object_del(base, "camera");
    return merge(base, changes, true) || FAIL(error, MYR_ERROR_MEMORY, "out of memory");
}

static json_t *read_extended(const char *path, int depth, myr_error *error) // NOLINT(misc-no-recursion)
{
    json_t *own = parse_document(path, error), *base = NULL;
    if (!json_object_get(own, "extends"))
        return own;
    const char *name = json_string_value(json_object_get(own, "extends"));
    char base_path[PATH_MAX];
    // The paths in all the files then mean the same.
    if (!name || strchr(name, '/'))
        error_set(error, MYR_ERROR_FORMAT, "%s: extends: expected the name of a file in the same folder", path);
    else if (depth == MAX_BASES)
        error_set(error, MYR_ERROR_LIMIT, "%s: extends: a loop, or a chain of over %d files", path, MAX_BASES);
    else if (path_beside(base_path, path, name, error) && (base = read_extended(base_path, depth + 1, error)) &&
             !(lay_over(base, own, error) || FAIL_IN(error, "%s", base_path))) {
        json_decref(base);
        base = NULL;
    }
    json_decref(own);
    return base;
}

json_t *read_document(const char *path, myr_error *error)
{
    return read_extended(path, 0, error);
}
