// Running the program as a user does. Tests change to the scratch folder first, so that files have plain names.
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef struct outcome {
    int exit_code;
    char out[4096], err[4096];
} outcome;

// `arguments` begins with "myriad" or another program's path, and ends with NULL. Any other exit code fails the test.
outcome run_program(int expected_code, const char *const *arguments);

#define RUN(expected_code, ...) run_program(expected_code, (const char *const[]){"myriad", __VA_ARGS__, NULL})

// As much as fits, with a terminator.
void read_text(const char *path, char *text, size_t size);

void assert_contains(const char *text, const char *wanted);
bool exists(const char *path);
