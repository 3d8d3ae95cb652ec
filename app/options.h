// The option parser that every command uses. A command is tables of options, each over a struct of settings.
#pragma once

#include "console.h"

typedef struct option option;

// Stores `text` in `field`, or fills `error` with what was expected.
typedef bool value_parser(const option *spec, const char *text, void *field, myr_error *error);

// A table of these ends with one that has no name.
struct option {
    const char *name;  // with its dashes
    const char *value; // what help calls the value; NULL for a switch, which takes none
    const char *help;  // NULL hides the option
    value_parser *parse;
    size_t offset;                         // of its field in the settings
    double min, max;                       // of a number
    const char *(*choice)(uint32_t index); // the names that parse_choice takes; NULL past the last
    const char *alias;
};

typedef struct optional_vector {
    double xyz[3];
    bool given;
} optional_vector;

value_parser parse_switch; // bool
value_parser parse_text;   // const char *
value_parser parse_number; // double, from min to max
value_parser parse_count;  // uint32_t, from min to max
value_parser parse_choice; // uint32_t, the index of the name
value_parser parse_size;   // uint32_t[2], from WIDTHxHEIGHT, each from min to max
value_parser parse_vector; // optional_vector, from X,Y,Z

typedef struct option_group {
    const option *options;
    void *settings;
} option_group;

enum { MAX_OPTION_GROUPS = 12 };

typedef struct command_line {
    const char *usage; // what follows the command's name, as in "INPUT -o OUT"
    const char *summary;
    int min_operands, max_operands;
    const char *const *operand_names; // for completion, if they are not files; it ends with NULL
    option_group groups[MAX_OPTION_GROUPS];
    // Results.
    char **operands;
    int operand_count;
    int exit_code;
} command_line;

#define FOR_EACH_OPTION(line, group, spec)                                                                             \
    for (const option_group *(group) = (line)->groups; (group) < (line)->groups + MAX_OPTION_GROUPS; (group)++)        \
        for (const option *(spec) = (group)->options; (spec) && (spec)->name; (spec)++)

// By its name or alias; NULL if there is none. Unless `settings` is NULL, it gets those of the option's group.
const option *find_option(const command_line *line, const char *name, void **settings);

// argv[0] is the command's name; argv is reordered. False means that help or an error was printed, and the command
// should return `exit_code`.
bool parse_command_line(command_line *line, int argc, char **argv);

// Says what is wrong and where help is, and returns EXIT_USAGE. `command` may be NULL.
PRINTF_LIKE(2) int usage_error(const char *command, const char *format, ...);

// Reports an unknown command, option or the like, with the nearest of `names`, which ends with NULL.
int unknown_name(const char *command, const char *kind, const char *typed, const char *const *names);

// Reads the digits at *text, and moves past them. False if there are none, or the number is above `max`.
bool read_digits(const char **text, uint32_t max, uint32_t *value);
