#include "help.h"

#include <stdio.h>
#include <string.h>

enum { HELP_COLUMN = 26 };

static const option help_option = {.name = "--help", .alias = "-h", .help = "Show this text"};

typedef int text_printer(const char *text);

static int print_plain(const char *text)
{
    return printf("%s", text);
}

// `text` must not begin a line.
static int print_roff(const char *text)
{
    int count = 0;
    for (; *text; text++) {
        const char *escape = *text == '-' ? "\\-" : *text == '\\' ? "\\e" : *text == '\n' ? "\n\\&" : NULL;
        count += escape ? print_plain(escape) : printf("%c", *text);
    }
    return count;
}

static int print_names(const option *spec, text_printer *print)
{
    int width = 0;
    if (spec->alias) {
        width += print(spec->alias);
        width += print(", ");
    }
    return width + print(spec->name);
}

static void print_meaning(const option *spec, text_printer *print)
{
    print(spec->help);
    for (uint32_t i = 0; spec->choice && spec->choice(i); i++) {
        print(i == 0 ? ": " : ", ");
        print(spec->choice(i));
    }
    putchar('\n');
}

static void print_help_entry(const option *spec)
{
    int width = printf("  ");
    width += print_names(spec, print_plain);
    width += printf(" %s", spec->value ? spec->value : "");
    printf("%*s", width < HELP_COLUMN ? HELP_COLUMN - width : 1, "");
    print_meaning(spec, print_plain);
}

void print_help(const command_line *line, const char *command)
{
    printf("Usage: myriad %s %s\n\n%s\n\n", command, line->usage, line->summary);
    FOR_EACH_OPTION(line, group, spec)
    if (spec->help)
        print_help_entry(spec);
    print_help_entry(&help_option);
}

static void print_manual_entry(const option *spec)
{
    printf(".TP\n\\fB");
    print_names(spec, print_roff);
    printf("\\fI ");
    print_roff(spec->value ? spec->value : "");
    printf("\\fR\n\\&");
    print_meaning(spec, print_roff);
}

void print_manual(const command_line *line, const char *command)
{
    printf(".SS \"myriad %s ", command);
    print_roff(line->usage);
    printf("\"\n\\&");
    print_roff(line->summary);
    putchar('\n');
    FOR_EACH_OPTION(line, group, spec)
    if (spec->help)
        print_manual_entry(spec);
}

void print_completion(const char *current, const char *word, const char *meaning)
{
    if (strncmp(word, current, strlen(current)) == 0)
        printf("%s%s%s\n", word, meaning ? "\t" : "", meaning ? meaning : "");
}

// Text is a path, unless help calls it a name.
static bool is_path(const char *placeholder)
{
    return !strstr(placeholder, "NAME");
}

bool print_completions(const command_line *line, const char *previous, const char *current)
{
    const option *before = find_option(line, previous, NULL);
    if (before && before->value) {
        for (uint32_t i = 0; before->choice && before->choice(i); i++)
            print_completion(current, before->choice(i), NULL);
        return before->parse != parse_text || !is_path(before->value);
    }
    if (current[0] != '-') {
        for (const char *const *name = line->operand_names; name && *name; name++)
            print_completion(current, *name, NULL);
        return line->max_operands == 0 || !is_path(line->usage);
    }
    FOR_EACH_OPTION(line, group, spec)
    if (spec->help)
        print_completion(current, spec->name, spec->help);
    print_completion(current, help_option.name, help_option.help);
    return true;
}
