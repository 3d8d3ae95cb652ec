// Adds bounds checks to SPIR-V. The checked shader reaches host memory by address, so it runs only on the CPU driver.
#pragma once

#include <stddef.h>
#include <stdint.h>

enum { PAGE_BITS = 12, ADDRESS_BITS = 47 };

typedef struct check_host {
    // For each page of the address space, how many of its first bytes lie in a buffer.
    const uint32_t *valid_bytes;
    // Gives the word that a check sets when it fails. A check that passes writes to `unread`.
    uint32_t *(*add_check)(const char *place, const char *what);
    uint32_t *unread;
} check_host;

// Checks each index into an array, vector or matrix, and each access by address. The caller frees the result.
uint32_t *instrument(const uint32_t *words, size_t *count, const check_host *host);
