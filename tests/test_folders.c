// The order of the folders, as the table in docs/architecture.md gives it.
#include "support/program.h"
#include "support/test.h"

#include <glob.h>
#include <stdio.h>
#include <string.h>

#define SOURCES MYRIAD_SOURCE_DIR "/src/"

// Of the table's row for the folder that holds `file`, which is a path from src/.
static const char *row_of(const char *page, const char *file)
{
    char row[PATH_MAX];
    const char *slash = strrchr(file, '/');
    snprintf(row, sizeof row, "\n| `src/%.*s` |", slash ? (int)(slash - file) : 0, file);
    const char *found = strstr(page, row);
    if (!found)
        fail_msg("docs/architecture.md has no row for the folder of src/%s", file);
    return found;
}

// Returns how many files of src/ it includes.
static size_t check_includes(const char *page, const char *file, FILE *source)
{
    const char *own_row = row_of(page, file);
    char line[1024], included[256];
    size_t count = 0;
    while (fgets(line, sizeof line, source)) {
        if (sscanf(line, "#include \"%255[^\"]", included) != 1 || !strchr(included, '/') ||
            strncmp(included, "myriad/", strlen("myriad/")) == 0)
            continue;
        if (row_of(page, included) > own_row)
            fail_msg("src/%s includes %s, whose folder comes after its own", file, included);
        count++;
    }
    return count;
}

static void a_folder_includes_only_those_before_it(void **state)
{
    (void)state;
    static char page[1 << 16];
    read_text(MYRIAD_SOURCE_DIR "/docs/architecture.md", page, sizeof page);
    glob_t paths;
    assert_int_equal(glob(SOURCES "{*,*/*,*/*/*}.*", GLOB_BRACE, NULL, &paths), 0);
    size_t includes = 0;
    for (size_t i = 0; i < paths.gl_pathc; i++) {
        FILE *source = fopen(paths.gl_pathv[i], "re");
        assert_non_null(source);
        includes += check_includes(page, paths.gl_pathv[i] + strlen(SOURCES), source);
        fclose(source);
    }
    assert_true(includes > paths.gl_pathc / 2);
    globfree(&paths);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_folder_includes_only_those_before_it)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
