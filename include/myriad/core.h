// Errors, and the callbacks through which long work reports.
//
// Throughout the API: a call that can fail returns false, NULL or a zero handle and fills its `error`, which must not
// be NULL. Destroying NULL does nothing. An object is used by one thread at a time; separate objects are independent.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// Of these headers. Libraries whose first two numbers are equal can replace each other.
#define MYR_VERSION_MAJOR 0
#define MYR_VERSION_MINOR 1
#define MYR_VERSION_PATCH 0

#ifdef __cplusplus
#define MYR_API extern "C" __attribute__((visibility("default")))
#else
#define MYR_API __attribute__((visibility("default")))
#endif

typedef enum myr_status {
    MYR_OK = 0,
    MYR_ERROR_ARGUMENT = 1,    // the caller passed a value that makes no sense
    MYR_ERROR_IO = 2,          // a file could not be read or written
    MYR_ERROR_FORMAT = 3,      // a file is truncated, damaged or inconsistent
    MYR_ERROR_UNSUPPORTED = 4, // valid input that Myriad cannot use
    MYR_ERROR_LIMIT = 5,       // input is past a documented limit
    MYR_ERROR_MEMORY = 6,      // host or GPU memory ran out
    MYR_ERROR_DEVICE = 7,      // no usable device, or the device failed
    MYR_ERROR_CACHE = 8,       // a cached pack proved damaged and was removed: opening the scene again rebuilds it
} myr_status;

typedef struct myr_error {
    myr_status status;
    char message[1024]; // one line that names the file, where there is one, and the cause
} myr_error;

// Either callback may be NULL. They may run on any thread, but never two at once.
typedef struct myr_observer {
    void (*warn)(void *user, const char *message);
    void (*progress)(void *user, const char *task, double fraction); // fraction rises to 1 within a task
    void *user;
} myr_observer;

// Of the library that is running, as "major.minor.patch".
MYR_API const char *myr_version(void);

// Of `names`, which ends with NULL, the one that `typed` is most likely a slip for; NULL if none is close.
MYR_API const char *myr_nearest_name(const char *typed, const char *const *names);

// Writes a file so that it appears whole or not at all.
MYR_API bool myr_write_file(const char *path, const void *data, size_t size, myr_error *error);
