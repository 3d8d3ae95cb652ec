// Hands out runs of neighbouring indices into a table, and takes them back for reuse.
#pragma once

#include "base/memory.h"

typedef struct free_run {
    size_t first, count;
} free_run;

// Zero is empty.
typedef struct run_pool {
    size_t length;         // that the table needs
    ARRAY(free_run) holes; // in order, and never touching
} run_pool;

// Returns the first of `count` indices. The length grows by at most `count`, so make room for that beforehand.
size_t run_take(run_pool *pool, size_t count);
void run_give_back(run_pool *pool, size_t first, size_t count);
void run_pool_free(run_pool *pool);
