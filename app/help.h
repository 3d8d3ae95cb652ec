// What a command tells of itself, all from its tables of options: help, its part of the manual page, and completions.
#pragma once

#include "options.h"

void print_help(const command_line *line, const char *command);

// For `myriad COMMAND --manual`, which the build runs: a section in roff.
void print_manual(const command_line *line, const char *command);

// For `myriad [COMMAND] --complete PREVIOUS CURRENT`, which the shells run: the words that may follow PREVIOUS and that
// begin with CURRENT. False if a file's name goes there.
bool print_completions(const command_line *line, const char *previous, const char *current);

// A line of those, if `word` begins with `current`: the word, then a tab and its meaning unless that is NULL.
void print_completion(const char *current, const char *word, const char *meaning);
