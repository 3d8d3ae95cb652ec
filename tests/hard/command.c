#include "hard/command.h"

#include "base/memory.h"
#include "commands.h"
#include "support/test.h"

#include <fcntl.h>
#include <fts.h>
#include <stdio.h>
#include <unistd.h>

outcome run_command(const char *const *arguments)
{
    char *words[32] = {(char *)arguments[0]};
    int count = 1;
    for (; arguments[count]; count++)
        words[count] = (char *)arguments[count];
    int (*command)(int, char **) = strcmp(words[0], "build") == 0  ? build_command
                                   : strcmp(words[0], "life") == 0 ? life_command
                                                                   : render_command;
    int usual = dup(STDERR_FILENO), file = open("err", O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    if (usual < 0 || file < 0 || dup2(file, STDERR_FILENO) < 0)
        fail_test(__FILE__, __LINE__, "cannot redirect standard error");
    outcome result = {command(count, words)};
    fflush(stderr);
    dup2(usual, STDERR_FILENO);
    close(usual);
    close(file);
    read_text("err", result.err, sizeof result.err);
    return result;
}

size_t count_files(const char *folder)
{
    FTS *walk = fts_open((char *[]){(char *)folder, NULL}, FTS_PHYSICAL | FTS_NOCHDIR, NULL);
    assert_non_null(walk);
    size_t count = 0;
    for (const FTSENT *entry; (entry = fts_read(walk));)
        count += entry->fts_info == FTS_F;
    fts_close(walk);
    return count;
}

bool same_bytes(const char *first_path, const char *second_path)
{
    myr_error error;
    bytes first, second;
    assert_ok(file_map(first_path, &first, &error));
    assert_ok(file_map(second_path, &second, &error));
    bool same = first.size == second.size && memcmp(first.data, second.data, first.size) == 0;
    file_unmap(&first);
    file_unmap(&second);
    return same;
}
