// Working through big arrays and files in pieces, on several threads.
#pragma once

#include "import/reader.h"

#include <pthread.h>

// A size that gives each thread several pieces: a multiple of 64, from 64 to about a million. No result may depend
// on it.
size_t piece_size(size_t total, uint32_t threads);

typedef bool range_function(void *context, size_t begin, size_t end, myr_error *error);

// Covers 0 to count - 1 with ranges of piece_size. Errors are as in parallel_for.
bool parallel_ranges(uint32_t threads, size_t count, range_function *job, void *context, myr_error *error);

// How far a reader has got. Any thread may advance it.
typedef struct read_progress {
    const reader_input *input;
    pthread_mutex_t lock;
    double done, total; // bytes
} read_progress;

// For a reader that goes over the file about `passes` times.
read_progress progress_start(const reader_input *input, int passes);

// Reports that a pass has finished with these bytes, and lets their memory go until they are next read.
void progress_advance(read_progress *progress, const void *begin, const void *end);

// For a pass that finds more than an earlier one made room for, as it can when a mapped file is written meanwhile.
#define FAIL_CHANGED(error) FAIL(error, MYR_ERROR_IO, "it changed while it was being read")

#define READING_TASK "Reading"
