// What every reader of users' files needs: finding a file that another names, reading one that may change meanwhile,
// and a bound on what it may unpack to.
#pragma once

#include "base/file.h"
#include "base/memory.h"

// Finding.

// The `attempt`th place where `name`, written in `file`, may lie; false if there are no more. The first is the name as
// it stands, with slashes for backslashes. Only a name that leads out of the file's folder, and so may be a place on
// another machine, has others: they have fewer and fewer of its folders, and are relative to `file`.
bool path_candidate(char path[PATH_MAX], const char *file, const char *name, uint32_t attempt);

// The folders that were listed last, so that a thousand misses in one cost a single listing. Zero is empty.
typedef struct folder_memo {
    ARRAY(char) listings[8]; // the folder's path and then its names, each with a terminator
    uint32_t next;
} folder_memo;

// Whether `path` is a regular file in some letter case. Respells the parts that do not exist as they are written, by
// the listings in `memo` where it has them.
bool folder_memo_match(folder_memo *memo, char *path);
void folder_memo_free(folder_memo *memo);

// The warning for a file that is not the one named. It takes the name, then the path that is used.
#define STAND_IN_WARNING "%.400s is not there, so %.400s is used in its place"

// As path_beside, but forgives backslashes and letter case. A person who wrote `name` did not mean a namesake, so only
// a path on a Windows drive, which cannot exist here, is tried with fewer folders. `observer` is warned of that.
bool path_find(char path[PATH_MAX], const char *file, const char *name, const myr_observer *observer, myr_error *error);

// Reading.

// Files up to this size are read into memory, where nothing that happens to them can raise SIGBUS.
enum { MAX_COPIED_BYTES = 16 << 20 };

// As file_map_open, but a file that is small enough is copied. Release it with file_unmap.
int file_read_open(const char *path, bytes *file, myr_error *error);

static inline bool file_read(const char *path, bytes *file, myr_error *error)
{
    return close_if_open(file_read_open(path, file, error));
}

static inline bool has_mark(bytes file, size_t offset, const char *mark)
{
    return file.size >= offset + strlen(mark) && memcmp(file.data + offset, mark, strlen(mark)) == 0;
}

static inline bytes without_byte_order_mark(bytes file)
{
    return has_mark(file, 0, "\xef\xbb\xbf") ? (bytes){file.data + 3, file.size - 3} : file;
}

// A number that changes when the file is written or replaced, and is the same by whatever path. 0 if there is none.
uint64_t file_version(const char *path);

// Whether the file still has that version.
bool file_check_version(const char *path, uint64_t version, myr_error *error);

// Unpacking. Compression and sharing let a few bytes ask for any amount of memory and time.

typedef struct allowance {
    double stored, unpacked; // bytes
} allowance;

// The most bytes that so many stored ones may unpack to.
double allowance_limit(double stored);

// Counts `size` more unpacked bytes, and fails if they pass the limit.
bool allowance_take(allowance *account, double size, myr_error *error);
