// Names of files that the windows read and write.
#pragma once

#include <jansson.h>
#include <limits.h>
#include <stdbool.h>

const char *file_name(const char *path);
// With its slash; empty for a bare name.
void folder_of(char folder[PATH_MAX], const char *path);

// The path of what `file` calls `name`.
void path_beside_file(char path[PATH_MAX], const char *file, const char *name);

// The first of STEM-1.EXT, STEM-2.EXT and so on that the current folder lacks. The stem is `source`'s bare name and
// `suffix`.
void unused_name(char name[PATH_MAX], const char *source, const char *suffix, const char *extension);

// How the file `from` must name `path`, in a way that survives moving a folder that holds both. NULL if either's
// folder does not exist, or the name is not UTF-8.
json_t *path_to_json(const char *from, const char *path);
