// A 3MF file is a zip archive. One that unpacks to far more than its size allows is refused, within the cap on memory.
#include "base/input.h"
#include "support/imported.h"
#include "support/program.h"

#include <libdeflate.h>
#include <sys/resource.h>

typedef struct archive {
    draft files, directory;
    uint32_t count;
} archive;

static void put(draft *target, uint64_t value, size_t size)
{
    draft_bytes(target, &value, size);
}

static void add_member(archive *zip, const char *name, const char *data, size_t size, size_t claimed_size)
{
    static char packed[1 << 20];
    struct libdeflate_compressor *compressor = libdeflate_alloc_compressor(1);
    size_t packed_size = libdeflate_deflate_compress(compressor, data, size, packed, sizeof packed);
    libdeflate_free_compressor(compressor);
    assert_true(packed_size > 0);
    size_t offset = zip->files.count;
    put(&zip->files, 0x04034b50, 4);
    put(&zip->directory, 0x1402014b50, 6);
    for (int i = 0; i < 2; i++) {
        draft *header = i ? &zip->directory : &zip->files;
        draft_bytes(header, (uint16_t[]){20, 0, 8, 0, 33}, 10); // version, flags, deflate, time, date
        put(header, libdeflate_crc32(0, data, size), 4);
        put(header, packed_size, 4);
        put(header, claimed_size, 4);
        put(header, strlen(name), 4);
    }
    draft_print(&zip->files, "%s", name);
    draft_bytes(&zip->files, packed, packed_size);
    draft_bytes(&zip->directory, (uint8_t[10]){0}, 10);
    put(&zip->directory, offset, 4);
    draft_print(&zip->directory, "%s", name);
    zip->count++;
}

// A triangle, followed by `padding` empty elements. Its archive claims `more` bytes than it has.
static bool import_padded(size_t padding, size_t more, myr_error *error)
{
    static const char relations[] = "<Relationships><Relationship Id='a' Target='/3D/3dmodel.model' Type='http://"
                                    "schemas.microsoft.com/3dmanufacturing/2013/01/3dmodel'/></Relationships>";
    draft text = {0};
    draft_print(&text, "<model><resources><object id='1'><mesh><vertices><vertex x='0' y='0' z='0'/>"
                       "<vertex x='1' y='0' z='0'/><vertex x='0' y='1' z='0'/></vertices><triangles>"
                       "<triangle v1='0' v2='1' v3='2'/></triangles></mesh></object></resources>"
                       "<build><item objectid='1'/></build>");
    for (size_t i = 0; i < padding; i++)
        draft_bytes(&text, "<a/>", 4);
    draft_print(&text, "</model>");
    archive zip = {0};
    add_member(&zip, "_rels/.rels", relations, strlen(relations), strlen(relations));
    add_member(&zip, "3D/3dmodel.model", text.items, text.count, text.count + more);
    free(text.items);
    size_t directory_offset = zip.files.count;
    draft_bytes(&zip.files, zip.directory.items, zip.directory.count);
    put(&zip.files, 0x06054b50, 8);
    put(&zip.files, zip.count << 16 | zip.count, 4);
    put(&zip.files, zip.directory.count, 4);
    put(&zip.files, directory_offset, 6);
    const char *path = scratch_file("bomb.3mf", zip.files.items, zip.files.count);
    free(zip.files.items);
    free(zip.directory.items);

    model result;
    bool is_read = import_model(path, &(myr_load_desc){.threads = 1}, &result, error);
    model_free(&result);
    struct rusage own = {0}, reader = {0};
    assert_true(getrusage(RUSAGE_SELF, &own) == 0 && getrusage(RUSAGE_CHILDREN, &reader) == 0);
    assert_true(1024.0 * (double)(reader.ru_maxrss - own.ru_maxrss) < allowance_limit((double)zip.files.count));
    return is_read;
}

static void a_modest_archive_is_read(void **state)
{
    (void)state;
    myr_error error;
    assert_ok(import_padded(1000, 0, &error));
}

static void a_bomb_is_refused(void **state)
{
    (void)state;
    myr_error error;
#ifdef __SANITIZE_ADDRESS__
    // The sanitizer ends a program whose `new` fails, and takes small blocks from addresses that it already holds.
    assert_false(import_padded(0, 2000000000, &error));
    assert_contains(error.message, "bomb.3mf: its reader");
#else
    assert_fails(import_padded(0, 2000000000, &error), MYR_ERROR_LIMIT, "bomb.3mf: reading it takes more memory");
    assert_fails(import_padded(12000000, 0, &error), MYR_ERROR_LIMIT, "bomb.3mf: reading it takes more memory");
#endif
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_modest_archive_is_read),
        cmocka_unit_test(a_bomb_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
