// A DXF file keeps its empty values and loses its other blank lines.
#include "import/dxf_text.h"
#include "support/imported.h"

#include <string.h>

// Its area is half of `x`.
#define FACE(layer, x) "0\n3DFACE\n8\n" layer "\n62\n1\n10\n0\n20\n0\n11\n" x "\n21\n0\n12\n0\n22\n1\n13\n0\n23\n1\n"
#define BLOCK(name, face) "0\nBLOCK\n2\n" name "\n70\n0\n10\n0.0\n3\npart\n1\n\n" face "0\nENDBLK\n"
#define SECTION(name, contents) "0\nSECTION\n2\n" name "\n" contents "0\nENDSEC\n"
#define INSERT(name) "0\nINSERT\n8\n\n2\n" name "\n10\n5.0\n"

// Names are empty, words, or what could be codes. What it shows has an area of 3.
static const char clean[] = "999\n\n" SECTION("BLOCKS", BLOCK("1", FACE("0", "2")) BLOCK("2", FACE("0", "4")))
    SECTION("ENTITIES", FACE("", "1") FACE("7", "0.5") FACE("wall", "0.5") INSERT("2")) "0\nEOF\n";

// With `more` before the line feed of each line from `first` to `last`.
static draft respaced(size_t first, size_t last, const char *more)
{
    draft file = {0};
    for (size_t i = 0, line = 0; clean[i]; line += clean[i++] == '\n')
        draft_print(&file, "%s%c", clean[i] == '\n' && line >= first && line <= last ? more : "", clean[i]);
    return file;
}

static void one_blank_line_anywhere_is_dropped(void **state)
{
    (void)state;
    for (size_t i = 0, line = 0; clean[i]; i++) {
        if (clean[i] != '\n')
            continue;
        char tidy[2 * sizeof clean] = "";
        draft file = respaced(line, line, "\n \t");
        dxf_tidy_text((bytes){(const uint8_t *)file.items, file.count}, (uint8_t *)tidy);
        free(file.items);
        if (strcmp(tidy, clean) != 0)
            fail_msg("a blank line after line %zu changes the file", line + 1);
        line++;
    }
}

static void any_spacing_gives_the_same_faces(void **state)
{
    (void)state;
    static const char *const spacings[] = {"", " \t\r", "\r\r", "\n", "\r\n\r\n\r"};
    for (size_t i = 0; i < COUNT_OF(spacings); i++) {
        char tidy[8 * sizeof clean] = "";
        draft file = respaced(0, SIZE_MAX, spacings[i]);
        dxf_tidy_text((bytes){(const uint8_t *)file.items, file.count}, (uint8_t *)tidy);
        assert_string_equal(tidy, clean);
        model result = imported_draft("spaced.DXF", &file);
        double area = 0;
        for (size_t k = 0; k < result.meshes.count; k++)
            area += mesh_area(&result.meshes.items[k]);
        assert_double_equal(area, 3, 1e-6);
        model_free(&result);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_blank_line_anywhere_is_dropped),
        cmocka_unit_test(any_spacing_gives_the_same_faces),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
