#include "support/program.h"

#include "support/test.h"

#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

void read_text(const char *path, char *text, size_t size)
{
    myr_error error;
    bytes file;
    assert_ok(file_map(path, &file, &error));
    snprintf(text, size, "%.*s", (int)file.size, (const char *)file.data);
    file_unmap(&file);
}

outcome run_program(int expected_code, const char *const *arguments)
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "out", O_WRONLY | O_CREAT | O_TRUNC, 0600);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "err", O_WRONLY | O_CREAT | O_TRUNC, 0600);
    const char *program = strchr(arguments[0], '/') ? arguments[0] : MYRIAD_PROGRAM;
    pid_t child;
    int status;
    assert_int_equal(posix_spawn(&child, program, &actions, NULL, (char *const *)arguments, environ), 0);
    posix_spawn_file_actions_destroy(&actions);
    assert_int_equal(waitpid(child, &status, 0), child);
    outcome result = {.exit_code = WIFEXITED(status) ? WEXITSTATUS(status) : -1};
    read_text("out", result.out, sizeof result.out);
    read_text("err", result.err, sizeof result.err);
    if (result.exit_code != expected_code || strstr(result.err, "Sanitizer"))
        fail_msg("wanted exit code %d, got %d: %s", expected_code, result.exit_code, result.err);
    return result;
}

void assert_contains(const char *text, const char *wanted)
{
    if (!strstr(text, wanted))
        fail_msg("wanted \"%s\" in: %s", wanted, text);
}

bool exists(const char *path)
{
    return access(path, F_OK) == 0;
}
