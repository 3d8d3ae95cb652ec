#include "bench.h"
#include "commands.h"
#include "faults.h"
#include "help.h"
#include "windows.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const struct {
    const char *name, *summary;
    int (*run)(int argc, char **argv);
} commands[] = {
    {"render", "Draw a model, pack or scene file to a picture, a sequence or a video", render_command},
    {"view", "Show one in a window", hand_over_to_window},
    {"build", "Build a model's streaming pack ahead of time", build_command},
    {"info", "List what a model, pack or scene file holds", info_command},
    {"life", "Simulate and draw Particle Life", life_command},
    {"bench", "Run benchmarks, each beside its baselines", bench_command},
    {"devices", "List the GPUs, and why one is unusable", devices_command},
};

enum { COMMAND_COUNT = sizeof commands / sizeof commands[0] };

static int print_overview(FILE *stream, int exit_code)
{
    fputs("Usage: myriad COMMAND [ARGUMENTS]\n\n", stream);
    for (int i = 0; i < COMMAND_COUNT; i++)
        fprintf(stream, "  %-10s%s\n", commands[i].name, commands[i].summary);
    fputs("\n'myriad COMMAND --help' lists a command's options, and 'myriad --version' prints the version.\n", stream);
    return exit_code;
}

static int complete_command(const char *current)
{
    for (int i = 0; i < COMMAND_COUNT; i++)
        print_completion(current, commands[i].name, commands[i].summary);
    if (current[0] == '-') {
        print_completion(current, "--help", "List the commands");
        print_completion(current, "--version", "Print the version");
    }
    return EXIT_SUCCESS;
}

static int dispatch(int argc, char **argv)
{
    if (argc < 1)
        return print_overview(stderr, EXIT_USAGE);
    const char *names[COMMAND_COUNT + 3] = {"--help", "--version"};
    for (int i = 0; i < COMMAND_COUNT; i++) {
        if (strcmp(argv[0], commands[i].name) == 0)
            return commands[i].run(argc, argv);
        names[i + 2] = commands[i].name;
    }
    if (argc >= 3 && strcmp(argv[argc - 3], "--complete") == 0) // first, or after `help`
        return complete_command(argv[argc - 1]);
    if (strcmp(argv[0], "--help") == 0 || strcmp(argv[0], "-h") == 0 || strcmp(argv[0], "help") == 0)
        return argc > 1 && argv[1][0] != '-' ? dispatch(2, (char *[]){argv[1], "--help"})
                                             : print_overview(stdout, EXIT_SUCCESS);
    if (strcmp(argv[0], "--version") == 0) {
        printf("myriad %s\n", myr_version());
        return EXIT_SUCCESS;
    }
    return unknown_name(NULL, "command", argv[0], names);
}

int main(int argc, char **argv)
{
    // A limit on file size then fails the write, which gives an error that names the file.
    signal(SIGXFSZ, SIG_IGN);
    report_lost_files();
    // A batch job inherits the folder of a login on another host. The CPU driver needs one, and otherwise uses /tmp.
    const char *runtime_folder = getenv("XDG_RUNTIME_DIR");
    if (runtime_folder && access(runtime_folder, W_OK | X_OK) != 0)
        unsetenv("XDG_RUNTIME_DIR");
    int exit_code = dispatch(argc - 1, argv + 1);
    if (fflush(stdout) == 0 && !ferror(stdout))
        return exit_code;
    say("standard output: cannot write: %s", strerror(errno));
    return EXIT_FAILURE;
}
