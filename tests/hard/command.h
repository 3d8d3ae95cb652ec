// Running one of the program's commands inside the test, where faults can reach it, and looking at what it left.
#pragma once

#include "support/program.h"

// `arguments` begins with "build", "render" or "life", and ends with NULL. Only `err` is filled, through a file of that
// name.
outcome run_command(const char *const *arguments);

#define COMMAND(...) ((const char *const[]){__VA_ARGS__, NULL})

// Hidden ones too, and those of the folders within.
size_t count_files(const char *folder);

bool same_bytes(const char *first_path, const char *second_path);
