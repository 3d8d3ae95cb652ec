#include "commands.h"
#include "outputs.h"
#include "settings.h"
#include "stop.h"

#include <stdlib.h>

int build_command(int argc, char **argv)
{
    static const option options[] = {{"--output", "PACK.myr", "The pack to write", parse_text, .alias = "-o"}, {0}};
    const char *output = NULL;
    progress_line progress = {0};
    myr_load_desc load = {.observer = console_observer(&progress)};
    command_line line = {.usage = "MODEL -o PACK.myr",
                         .summary = "Builds a model's streaming pack, which then opens at once. Needs no GPU.",
                         .min_operands = 1,
                         .max_operands = 1,
                         .groups = {{options, (void *)&output}, {load_options, &load}}};
    if (!parse_command_line(&line, argc, argv))
        return line.exit_code;
    const char *input = line.operands[0];
    if (!output)
        return usage_error(argv[0], "no output: add -o PACK.myr");
    if (!has_extension(output, ".myr"))
        return usage_error(argv[0], "%s: a pack's name must end in .myr", output);
    if (has_extension(input, ".json"))
        return usage_error(argv[0], "%s: a pack holds one model; build the scene file's models one by one", input);
    myr_error error;
    stop_on_signals();
    if (!check_output(output, input, &error) || !myr_build_pack(input, output, &load, &error))
        return report_failure(&error);
    return EXIT_SUCCESS;
}
