// Reading files, writing them whole or not at all, and paths. Errors name the file.
#pragma once

#include "base/error.h"

#include <limits.h>

typedef struct bytes {
    const uint8_t *data;
    size_t size;
} bytes;

// Maps a regular file for reading; anything else is refused. The data has no terminator. Returns the file's descriptor
// for the caller to close, or -1 on failure.
int file_map_open(const char *path, bytes *file, myr_error *error);
void file_unmap(bytes *file);

// False for the -1 of a failure.
bool close_if_open(int descriptor);

static inline bool file_map(const char *path, bytes *file, myr_error *error)
{
    return close_if_open(file_map_open(path, file, error));
}

// A file that has no name until it is committed, so a crash or a kill leaves nothing half written.
typedef struct output_file {
    int descriptor;
    char path[PATH_MAX];
    char temporary[PATH_MAX + 32];
    bool named; // whether `temporary` exists
} output_file;

// After a successful open, call exactly one of commit and discard.
bool output_open(output_file *file, const char *path, myr_error *error);
bool output_write(output_file *file, const void *data, size_t size, myr_error *error);
bool output_commit(output_file *file, myr_error *error);
void output_discard(output_file *file);

// Case does not matter. `extension` includes its dot.
bool path_has_extension(const char *path, const char *extension);

// The path of `name` as seen from the folder that holds `file`. An absolute `name` stays as it is.
bool path_beside(char path[PATH_MAX], const char *file, const char *name, myr_error *error);

// Creates the folder and those above it.
bool make_directories(const char *path, myr_error *error);

// Creates and names myriad/ in the user's cache folder.
bool user_cache_directory(char path[PATH_MAX], myr_error *error);
