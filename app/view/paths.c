#include "paths.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

const char *file_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

void folder_of(char folder[PATH_MAX], const char *path)
{
    snprintf(folder, PATH_MAX, "%.*s", (int)(file_name(path) - path), path);
}

void path_beside_file(char path[PATH_MAX], const char *file, const char *name)
{
    snprintf(path, PATH_MAX, "%.*s%s", name[0] == '/' ? 0 : (int)(file_name(file) - file), file, name);
}

void unused_name(char name[PATH_MAX], const char *source, const char *suffix, const char *extension)
{
    const char *stem = file_name(source), *dot = strrchr(stem, '.');
    int length = (int)(dot ? (size_t)(dot - stem) : strlen(stem));
    struct stat existing;
    unsigned number = 1;
    do
        snprintf(name, PATH_MAX, "%.*s%s-%u%s", length, stem, suffix, number++, extension);
    while (lstat(name, &existing) == 0);
}

// With a slash at its end.
static bool real_folder(char real[PATH_MAX + 1], const char *path)
{
    char folder[PATH_MAX];
    folder_of(folder, path);
    if (!realpath(folder[0] ? folder : ".", real))
        return false;
    if (real[1])
        memcpy(real + strlen(real), "/", 2);
    return true;
}

json_t *path_to_json(const char *from, const char *path)
{
    char start[PATH_MAX + 1], end[PATH_MAX + 1], climb[2 * PATH_MAX] = "";
    if (!real_folder(start, from) || !real_folder(end, path))
        return NULL;
    size_t shared = 0, length = 0;
    for (size_t i = 0; start[i] && start[i] == end[i]; i++)
        shared = start[i] == '/' && (i > 0 || !start[1]) ? i + 1 : shared;
    for (const char *rest = start + shared; shared > 0 && *rest; rest++)
        length += *rest == '/' ? (size_t)snprintf(climb + length, 4, "../") : 0;
    return json_sprintf("%s%s%s", climb, end + shared, file_name(path));
}
