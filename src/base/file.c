#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

static bool fail_with_errno(const char *path, const char *action, myr_error *error)
{
    return FAIL(error, errno == ENOMEM ? MYR_ERROR_MEMORY : MYR_ERROR_IO, "%s: cannot %s: %s", path, action,
                strerror(errno));
}

static bool fail_too_long(const char *path, myr_error *error)
{
    return FAIL(error, MYR_ERROR_LIMIT, "%.200s: the path is too long", path);
}

static bool check_regular(const char *path, const struct stat *status, myr_error *error)
{
    return S_ISREG(status->st_mode) || FAIL(error, MYR_ERROR_IO, "%s: not a regular file", path);
}

static bool map_descriptor(int descriptor, const char *path, bytes *file, myr_error *error)
{
    struct stat status;
    if (fstat(descriptor, &status) != 0)
        return fail_with_errno(path, "read", error);
    if (!check_regular(path, &status, error))
        return false;
    if (status.st_size == 0) {
        file->data = (const uint8_t *)"";
        return true;
    }
    const void *data = mmap(NULL, status.st_size, PROT_READ, MAP_PRIVATE, descriptor, 0);
    if (data == MAP_FAILED)
        return fail_with_errno(path, "read", error);
    *file = (bytes){data, status.st_size};
    return true;
}

int file_map_open(const char *path, bytes *file, myr_error *error)
{
    *file = (bytes){0};
    // Merely opening a device or a named pipe can act on it. The flags are for one that appears just after this look.
    struct stat status;
    if (stat(path, &status) == 0 && !check_regular(path, &status, error))
        return -1;
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    if (descriptor < 0)
        fail_with_errno(path, "open", error);
    else if (map_descriptor(descriptor, path, file, error))
        return descriptor;
    else
        close(descriptor);
    return -1;
}

bool close_if_open(int descriptor)
{
    if (descriptor >= 0)
        close(descriptor);
    return descriptor >= 0;
}

void file_unmap(bytes *file)
{
    if (file->size)
        munmap((void *)file->data, file->size);
    *file = (bytes){0};
}

static bool is_named(int descriptor, const char *path)
{
    struct stat opened, named;
    return fstat(descriptor, &opened) == 0 && lstat(path, &named) == 0 && opened.st_dev == named.st_dev &&
           opened.st_ino == named.st_ino;
}

// A writer locks its temporary file, so one that can be locked was left by a process that has been killed.
static bool remove_abandoned(const char *path)
{
    int descriptor = open(path, O_RDWR | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
    if (descriptor < 0)
        return false;
    bool removed = flock(descriptor, LOCK_EX | LOCK_NB) == 0 && is_named(descriptor, path) && unlink(path) == 0;
    close(descriptor);
    return removed;
}

static bool link_nameless(const output_file *file, const char *path)
{
    char self[32];
    snprintf(self, sizeof self, "/proc/self/fd/%d", file->descriptor);
    return linkat(AT_FDCWD, self, AT_FDCWD, path, AT_SYMLINK_FOLLOW) == 0;
}

// Names the file, or creates it if there is none yet. Sets errno to EEXIST if another writer has the name.
static bool take_temporary(output_file *file)
{
    if (file->descriptor >= 0) {
        flock(file->descriptor, LOCK_EX);
        return link_nameless(file, file->temporary);
    }
    if ((file->descriptor = open(file->temporary, O_CREAT | O_EXCL | O_RDWR | O_CLOEXEC, 0666)) < 0)
        return false;
    // Until it is locked, another writer may take it for abandoned.
    if (flock(file->descriptor, LOCK_EX) != 0 || is_named(file->descriptor, file->temporary))
        return true;
    close(file->descriptor);
    file->descriptor = -1;
    errno = EEXIST;
    return false;
}

// The names follow from the output's, so the next run finds what a killed one left. They differ between hosts, as a
// lock may not reach beyond its own.
static bool name_temporary(output_file *file)
{
    char host[HOST_NAME_MAX + 1] = "";
    gethostname(host, HOST_NAME_MAX);
    const char *slash = strrchr(file->path, '/'), *name = slash ? slash + 1 : file->path;
    unsigned long long key = XXH3_64bits_withSeed(name, strlen(name), XXH3_64bits(host, strlen(host)));
    for (unsigned number = 0;; number += !remove_abandoned(file->temporary)) {
        snprintf(file->temporary, sizeof file->temporary, "%.*s.part-%016llx-%x", (int)(name - file->path), file->path,
                 key, number);
        if ((file->named = take_temporary(file)) || errno != EEXIST)
            break;
    }
    return file->named;
}

bool output_open(output_file *file, const char *path, myr_error *error)
{
    char folder[PATH_MAX];
    struct stat status;
    if (snprintf(file->path, sizeof file->path, "%s", path) >= PATH_MAX)
        return fail_too_long(path, error);
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode))
        return FAIL(error, MYR_ERROR_IO, "%s: cannot write: not a regular file", path);
    if (!path_beside(folder, path, ".", error))
        return false;
    file->named = false;
    file->descriptor = open(folder, O_TMPFILE | O_RDWR | O_CLOEXEC, 0666);
    // Network file systems have no nameless files.
    return file->descriptor >= 0 || name_temporary(file) || fail_with_errno(path, "write", error);
}

bool output_write(output_file *file, const void *data, size_t size, myr_error *error)
{
    for (size_t done = 0; done < size;) {
        ssize_t written = write(file->descriptor, (const char *)data + done, size - done);
        if (written < 0 && errno != EINTR)
            return fail_with_errno(file->path, "write", error);
        done += written > 0 ? written : 0;
    }
    return true;
}

// A network file system reports a failed write when any descriptor is closed. Closing a copy keeps the lock.
static bool flush_writes(const output_file *file)
{
    int copy = fcntl(file->descriptor, F_DUPFD_CLOEXEC, 0);
    return copy >= 0 && close(copy) == 0;
}

static bool put_in_place(output_file *file)
{
    if (!file->named && link_nameless(file, file->path))
        return true;
    // A link cannot replace a file.
    return (file->named || (errno == EEXIST && name_temporary(file))) && rename(file->temporary, file->path) == 0;
}

bool output_commit(output_file *file, myr_error *error)
{
    if (flush_writes(file) && put_in_place(file)) {
        close(file->descriptor);
        return true;
    }
    fail_with_errno(file->path, "write", error);
    output_discard(file);
    return false;
}

void output_discard(output_file *file)
{
    if (file->named)
        unlink(file->temporary);
    close(file->descriptor);
}

bool myr_write_file(const char *path, const void *data, size_t size, myr_error *error)
{
    output_file file;
    if (!output_open(&file, path, error))
        return false;
    if (output_write(&file, data, size, error))
        return output_commit(&file, error);
    output_discard(&file);
    return false;
}

bool path_has_extension(const char *path, const char *extension)
{
    const char *dot = strrchr(path, '.');
    return dot && strcasecmp(dot, extension) == 0;
}

bool path_beside(char path[PATH_MAX], const char *file, const char *name, myr_error *error)
{
    const char *slash = strrchr(file, '/');
    int folder_length = slash && name[0] != '/' ? (int)(slash - file + 1) : 0;
    return snprintf(path, PATH_MAX, "%.*s%s", folder_length, file, name) < PATH_MAX || fail_too_long(name, error);
}

bool make_directories(const char *path, myr_error *error)
{
    char partial[PATH_MAX];
    if (snprintf(partial, sizeof partial, "%s/", path) >= PATH_MAX)
        return fail_too_long(path, error);
    for (char *slash = strchr(partial + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        if (mkdir(partial, 0777) != 0 && errno != EEXIST)
            return fail_with_errno(partial, "create the folder", error);
        *slash = '/';
    }
    return true;
}

bool user_cache_directory(char path[PATH_MAX], myr_error *error)
{
    const char *cache = getenv("XDG_CACHE_HOME");
    bool from_home = !cache || !cache[0];
    const char *parent = from_home ? getenv("HOME") : cache;
    if (!parent)
        return FAIL(error, MYR_ERROR_IO, "no cache folder: neither XDG_CACHE_HOME nor HOME is set");
    if (snprintf(path, PATH_MAX, "%s%s/myriad", parent, from_home ? "/.cache" : "") >= PATH_MAX)
        return fail_too_long(parent, error);
    return make_directories(path, error);
}
