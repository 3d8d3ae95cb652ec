#include "pack/cache.h"

#include "base/cache_folder.h"
#include "base/input.h"
#include "pack/build.h"
#include "pack/reader.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

// The folder may be one that the user keeps packs in, so entries have names that no other file would.
#define ENTRY_SUFFIX ".cached.myr"

// In a stamp, each is followed by its path and a zero byte.
typedef struct file_state {
    int64_t builder_version, size;
    struct timespec modified, changed; // copying and unpacking can restore the first, but not the second
} file_state;

// Resolves the folder but not the file: a link to a model finds its textures beside the link.
static bool absolute_path(char absolute[PATH_MAX], const char *path, myr_error *error)
{
    char folder[PATH_MAX], resolved[PATH_MAX];
    const char *name = basename(path);
    if (!path_beside(folder, path, ".", error))
        return false;
    if (!realpath(folder, resolved)) {
        name = path;
        if (path[0] == '/' || !getcwd(resolved, sizeof resolved))
            resolved[0] = '\0';
    }
    return snprintf(absolute, PATH_MAX, "%s/%s", resolved, name) < PATH_MAX ||
           FAIL(error, MYR_ERROR_LIMIT, "%.200s: the path is too long", path);
}

bool cache_entry_path(char entry[PATH_MAX], const char *model_path, const myr_load_desc *desc, myr_error *error)
{
    char absolute[PATH_MAX], standard[PATH_MAX];
    if (!absolute_path(absolute, model_path, error) ||
        !(desc->cache_dir ? make_directories(desc->cache_dir, error) : user_cache_directory(standard, error)))
        return false;
    const char *folder = desc->cache_dir ? desc->cache_dir : standard;
    uint64_t key = XXH3_64bits(absolute, strlen(absolute));
    return snprintf(entry, PATH_MAX, "%s/%016" PRIx64 ENTRY_SUFFIX, folder, key) < PATH_MAX ||
           FAIL(error, MYR_ERROR_LIMIT, "%.200s: the path is too long", folder);
}

static file_state state_of(folder_memo *folders, const char *path)
{
    struct stat status;
    char found[PATH_MAX];
    snprintf(found, sizeof found, "%s", path);
    if (!folder_memo_match(folders, found) || stat(found, &status) != 0)
        return (file_state){.builder_version = BUILDER_VERSION, .size = -1};
    return (file_state){BUILDER_VERSION, status.st_size, status.st_mtim, status.st_ctim};
}

bool cache_stamp_add(cache_stamp *stamp, const char *path, myr_error *error)
{
    char absolute[PATH_MAX];
    folder_memo folders = {0};
    file_state state = state_of(&folders, path);
    folder_memo_free(&folders);
    size_t size = sizeof state;
    return absolute_path(absolute, path, error) && ARRAY_APPEND(*stamp, &state, size, error) &&
           ARRAY_APPEND(*stamp, absolute, strlen(absolute) + 1, error);
}

static bool stamp_is_current(bytes stamp)
{
    if (stamp.size == 0 || stamp.data[stamp.size - 1] != '\0')
        return false;
    folder_memo folders = {0};
    size_t at = 0;
    while (stamp.size - at > sizeof(file_state)) {
        const char *path = (const char *)stamp.data + at + sizeof(file_state);
        file_state state = state_of(&folders, path);
        if (memcmp(&state, stamp.data + at, sizeof state) != 0)
            break;
        at += sizeof state + strlen(path) + 1;
    }
    folder_memo_free(&folders);
    return at == stamp.size;
}

pack *cache_open(const char *entry, const char *model_path)
{
    myr_error ignored;
    pack *cached = pack_open_file(entry, model_path, &ignored);
    if (cached && stamp_is_current(pack_stamp(cached)) && pack_guard_cached(cached, entry)) {
        cache_mark_used(entry);
        return cached;
    }
    pack_close(cached);
    return NULL;
}

// A wait is only mentioned once it is long. False if the file system has no locks.
static bool wait_for_lock(int descriptor, const char *name, const myr_observer *observer)
{
    enum { QUIET_TRIES = 200, MICROSECONDS_APART = 50000 };
    for (int tries = 0; flock(descriptor, LOCK_EX | (tries < QUIET_TRIES ? LOCK_NB : 0)) != 0; tries++) {
        if (errno != EWOULDBLOCK && errno != EINTR)
            return false;
        if (tries + 1 == QUIET_TRIES)
            report_warning(observer, "%s: waiting for another process that is building its pack", name);
        usleep(MICROSECONDS_APART);
    }
    return true;
}

// The file is there only while it is held, so one that has been waited for may prove to be gone. It is named like
// any other temporary file. One that a killed process left is simply taken over.
static bool try_lock(cache_lock *lock, const char *name, const myr_observer *observer)
{
    struct stat opened, named;
    lock->descriptor = open(lock->path, O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0666);
    if (lock->descriptor < 0)
        return false;
    bool locked = wait_for_lock(lock->descriptor, name, observer);
    lock->is_held = locked && fstat(lock->descriptor, &opened) == 0 && stat(lock->path, &named) == 0 &&
                    opened.st_ino == named.st_ino;
    if (!locked)
        unlink(lock->path);
    if (!lock->is_held)
        close(lock->descriptor);
    return locked;
}

pack *cache_open_or_lock(const char *entry, const char *model_path, const myr_observer *observer, cache_lock *lock)
{
    enum { MOST_TRIES = 64 }; // after which it is built without the lock, which costs only time
    char name[sizeof ".part-.lock" + CACHE_KEY_DIGITS];
    myr_error ignored;
    snprintf(name, sizeof name, ".part-%.*s.lock", CACHE_KEY_DIGITS, basename(entry));
    lock->is_held = false;
    pack *cached = cache_open(entry, model_path);
    if (cached || !path_beside(lock->path, entry, name, &ignored))
        return cached;
    for (int tries = 0; !cached && !lock->is_held && tries < MOST_TRIES && try_lock(lock, model_path, observer);
         tries++)
        cached = cache_open(entry, model_path);
    if (cached)
        cache_unlock(lock);
    return cached;
}

void cache_unlock(cache_lock *lock)
{
    if (!lock->is_held)
        return;
    unlink(lock->path);
    flock(lock->descriptor, LOCK_UN); // which closing would leave to any child that was forked meanwhile
    close(lock->descriptor);
    lock->is_held = false;
}

bool cache_was_seen(const char *entry, const cache_stamp *stamp)
{
    myr_error ignored;
    bytes note;
    bool seen = file_map(entry, &note, &ignored) && note.size == stamp->count &&
                memcmp(note.data, stamp->items, note.size) == 0;
    file_unmap(&note);
    if (!seen)
        myr_write_file(entry, stamp->items, stamp->count, &ignored);
    return seen;
}

void cache_trim(const char *entry, uint64_t limit)
{
    cache_folder_trim(entry, ENTRY_SUFFIX, limit);
}
