#include "options.h"

#include "help.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_OPTIONS = 128 };

int usage_error(const char *command, const char *format, ...)
{
    char text[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    say("%s\nSee 'myriad %s%s--help'.", text, command ? command : "", command ? " " : "");
    return EXIT_USAGE;
}

int unknown_name(const char *command, const char *kind, const char *typed, const char *const *names)
{
    const char *nearest = myr_nearest_name(typed, names);
    return nearest ? usage_error(command, "unknown %s '%s'; did you mean '%s'?", kind, typed, nearest)
                   : usage_error(command, "unknown %s '%s'", kind, typed);
}

const option *find_option(const command_line *line, const char *name, void **settings)
{
    FOR_EACH_OPTION(line, group, spec)
    if (strcmp(name, spec->name) == 0 || (spec->alias && strcmp(name, spec->alias) == 0)) {
        if (settings)
            *settings = group->settings;
        return spec;
    }
    return NULL;
}

static int unknown_option(const command_line *line, const char *command, const char *name)
{
    const char *names[MAX_OPTIONS + 2] = {"--help"};
    int count = 1;
    FOR_EACH_OPTION(line, group, spec)
    if (count <= MAX_OPTIONS)
        names[count++] = spec->name;
    return unknown_name(command, "option", name, names);
}

// Takes the option at argv[*index], and its value if that is the next argument. Returns an exit code.
static int take_option(const command_line *line, int argc, char **argv, int *index)
{
    char name[64];
    const char *argument = argv[*index], *equals = strchr(argument, '=');
    snprintf(name, sizeof name, "%.*s", (int)strcspn(argument, "="), argument);
    void *settings;
    const option *spec = find_option(line, name, &settings);
    if (!spec)
        return unknown_option(line, argv[0], name);
    if (!spec->value && equals)
        return usage_error(argv[0], "%s takes no value", name);
    if (spec->value && !equals && (*index + 1 == argc || strncmp(argv[*index + 1], "--", 2) == 0))
        return usage_error(argv[0], "%s needs a value: %s %s", name, name, spec->value);
    const char *text = !spec->value ? "" : equals ? equals + 1 : argv[++*index];
    myr_error error;
    if (!spec->parse(spec, text, (char *)settings + spec->offset, &error))
        return usage_error(argv[0], "%s '%s': %s", name, text, error.message);
    return EXIT_SUCCESS;
}

bool parse_command_line(command_line *line, int argc, char **argv)
{
    line->operands = argv + 1;
    line->operand_count = line->exit_code = 0;
    if (argc == 2 && strcmp(argv[1], "--manual") == 0) {
        print_manual(line, argv[0]);
        return false;
    }
    if (argc == 4 && strcmp(argv[1], "--complete") == 0) {
        line->exit_code = print_completions(line, argv[2], argv[3]) ? EXIT_SUCCESS : EXIT_FAILURE;
        return false;
    }
    bool options_ended = false;
    for (int i = 1; i < argc && line->exit_code == EXIT_SUCCESS; i++) {
        if (options_ended || argv[i][0] != '-') {
            line->operands[line->operand_count++] = argv[i];
        } else if (strcmp(argv[i], "--") == 0) {
            options_ended = true;
        } else if (strcmp(argv[i], "--help") == 0 || strcmp(argv[i], "-h") == 0) {
            print_help(line, argv[0]);
            return false;
        } else {
            line->exit_code = take_option(line, argc, argv, &i);
        }
    }
    if (line->exit_code != EXIT_SUCCESS)
        return false;
    if (line->operand_count < line->min_operands)
        line->exit_code = usage_error(argv[0], "no input file: myriad %s %s", argv[0], line->usage);
    else if (line->operand_count > line->max_operands)
        line->exit_code = usage_error(argv[0], "unexpected argument '%s'", line->operands[line->max_operands]);
    return line->exit_code == EXIT_SUCCESS;
}
