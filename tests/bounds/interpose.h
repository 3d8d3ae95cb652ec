// A process that ends with bad accesses unreported prints them and fails.
#pragma once

#include <stdio.h>

// Prints a line for each check that has failed since the last call, and gives their number.
unsigned report_bad_accesses(FILE *to);
