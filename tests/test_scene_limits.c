// Scene files and Particle Life files that are past a limit, or saved in an untidy way.
#include "base/memory.h"
#include "life/state.h"
#include "scene/state.h"
#include "support/imported.h"
#include "support/json_text.h"
#include "support/test.h"

#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { CAP_SECONDS = 3, CAP_KIB = 160 << 10 };

// Its model does not exist, so a refusal that names a limit came before any model was loaded.
#define UNLOADABLE "{'version': 1, 'instances': [{'model': 'gone'}], "
#define GONE "'models': {'gone': 'gone.ply'}"
#define FAMILY(child) "{'count': 3, 'lifetime': 1, 'sub_emitters': [" child "]}"

typedef bool file_reader(const char *path, myr_error *error);

static bool read_scene(const char *path, myr_error *error)
{
    return myr_scene_open(path, &(myr_load_desc){.threads = 1, .no_cache = true}, error);
}

static bool read_rules(const char *path, myr_error *error)
{
    myr_life_rules rules;
    return myr_life_read_rules(path, &rules, error);
}

static bool read_state(const char *path, myr_error *error)
{
    return myr_life_read_state(path, &(myr_life_state){0}, error);
}

// In a child, with a cap on processor time. AddressSanitizer cannot run under one on memory, so that is measured.
static void assert_past_limit(file_reader *read_file, const char *path, const char *cause)
{
    myr_error *error = mmap(NULL, sizeof *error, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    struct rusage before, after;
    int status;
    pid_t child = fork();
    if (child == 0) {
        setrlimit(RLIMIT_CPU, &(struct rlimit){CAP_SECONDS, CAP_SECONDS});
        getrusage(RUSAGE_SELF, &before);
        bool accepted = read_file(path, error);
        getrusage(RUSAGE_SELF, &after);
        _exit(accepted + 2 * (after.ru_maxrss - before.ru_maxrss > CAP_KIB));
    }
    assert_int_equal(waitpid(child, &status, 0), child);
    check_error(__FILE__, __LINE__, error, MYR_ERROR_LIMIT, cause);
    assert_non_null(strstr(error->message, scratch_path("")));
    assert_int_equal(status, 0);
    munmap(error, sizeof *error);
}

// A '#' in `item` stands for its number.
static const char *write_repeated(const char *name, const char *start, const char *item, int count, const char *end)
{
    draft file = {0};
    const char *mark = strchrnul(item, '#');
    draft_print(&file, "%s", start);
    for (int i = 0; i < count; i++)
        draft_print(&file, "%s%.*s%.0d%s", i ? "," : "", (int)(mark - item), item, *mark ? i + 1 : 0, mark + !!*mark);
    draft_print(&file, "%s", end);
    draft_bytes(&file, "", 1);
    double_quotes(file.items);
    const char *path = scratch_text(name, file.items);
    free(file.items);
    return path;
}

static void totals_are_refused_before_any_work(void **state)
{
    (void)state;
    const struct {
        const char *start, *item;
        int count;
        const char *end, *cause;
    } cases[] = {
        {UNLOADABLE "'models': {", "'m#': 'a'", 65537, "}}", "models: there may be at most 65536"},
        {UNLOADABLE "'models': {", "'m#': {'generate': 'terrain', 'tiles': [128, 128]}", 5, "}}", "each tile"},
        {UNLOADABLE "'models': {", "'m#': {'generate': 'rock', 'triangles': 2e8}", 51, "}}", "10200000000 triangles"},
        {UNLOADABLE GONE ", 'textures': {", "'t#': {'generate': 'dirt', 'size': 4096}", 65, "}}", "textures: they"},
        {UNLOADABLE GONE ", 'decals': [", "{}", 65537, "]}", "decals: there may be"},
        {UNLOADABLE GONE ", 'scatters': [", "0", 65537, "]}", "scatters: there may be"},
        {UNLOADABLE GONE ", 'materials': [", "0", 65537, "]}", "materials: there may be"},
        {UNLOADABLE GONE ", 'particles': [", "{'count': 1}", 1025, "]}", "1024 emitters"},
        {UNLOADABLE GONE ", 'particles': [", "{'count': 3e8}", 1, "]}", "at most 250000000"},
        {UNLOADABLE GONE ", 'particles': [", "{'rate': 1e7, 'lifetime': 30}", 1, "]}", "at most 250000000"},
        {UNLOADABLE GONE ", 'particles': [", "{'rate': 1}", 1, "]}", "need a lifetime"},
        {UNLOADABLE GONE ", 'particles': [", FAMILY("{'count': 1e8}"), 1, "]}", "300000000 particles"},
        {UNLOADABLE GONE ", 'particles': [", FAMILY(FAMILY(FAMILY(FAMILY("{'count': 1}")))), 1, "]}", "3 deep"},
        {UNLOADABLE GONE ", 'probes': [", "{}", 65, "]}", "probes[64]"},
        {UNLOADABLE GONE ", 'lamps': [", "{'count': [256, 256, 2], 'spacing': 1}", 1, "]}", "65536 lamps"},
        {UNLOADABLE GONE ", 'lamps': [", "{'model': 'gone', 'count': [256, 256, 1], 'spacing': 1}", 9999, "]}",
         "lamps[1]: at most 65536"},
        {UNLOADABLE GONE ", 'scatters': [", "{'model': 'gone', 'count': 4e7, 'min': [0, 0, 0], 'max': [1, 1, 1]}", 2,
         "]}", "at most 67108864"},
        {UNLOADABLE "'models': {'gone': 'gone.ply', 'land': {'generate': 'terrain', 'tiles': [99, 99]}}, 'grids': [",
         "{'model': 'land', 'count': [99, 99, 1], 'spacing': 1}", 1, "]}", "places 96059602 meshes"},
        // The texture would take 128 MiB and many seconds.
        {UNLOADABLE GONE ", 'textures': {'t': {'generate': 'stone', 'size': 4096}}, 'decals': [{'color_texture': 't'}],"
                         "'particles': [",
         "{'rate': 1e13}", 1, "]}", "rate: "},
        // Each has many stones, which is known once it is made.
        {"{'version': 1, 'models': {'wall': {'generate': 'wall', 'triangles': 200}}, 'scatters': [",
         "{'model': 'wall', 'count': 1e7, 'min': [0, 0, 0], 'max': [1, 1, 1]}", 1, "]}", "meshes, and a scene holds"},
        {UNLOADABLE "'description': ", "[0", 3000, "", "nest at most 2048"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_past_limit(read_scene,
                          write_repeated("scene.json", cases[i].start, cases[i].item, cases[i].count, cases[i].end),
                          cases[i].cause);
}

// The rest of the file is a hole.
static const char *lengthened(const char *path, off_t size)
{
    assert_int_equal(truncate(path, size), 0);
    return path;
}

static void large_files_are_refused_unread(void **state)
{
    (void)state;
    myr_error error;
    assert_past_limit(read_scene, lengthened(scratch_text("vast.json", "{"), (off_t)1 << 33), "256 MiB");
    lengthened(scratch_text("base.json", "{"), 256 << 20);
    assert_past_limit(read_scene, scratch_json("top.json", "{'extends': 'base.json'}"), "256 MiB");
    scratch_json("two.json", "{'extends': 'one.json'}");
    assert_past_limit(read_scene, scratch_json("one.json", "{'extends': 'two.json'}"), "a loop");
    char *lists;
    size_t size = (1 << 24) + 1;
    assert_ok(ALLOCATE(lists, size, &error));
    assert_past_limit(read_scene, scratch_file("lists.json", memset(lists, '[', size), size), "objects and lists");
    free(lists);

    assert_past_limit(read_rules, lengthened(scratch_text("rules.json", "{"), (off_t)1 << 33), "4 MiB");
    assert_past_limit(read_rules, scratch_json("rules.json", "{'particleCount': 67108865}"), "particleCount");
    const uint32_t header[] = {0x4c52594d, 0x454649, 1, 32, 0, MYR_LIFE_MAX_PARTICLES + 1};
    assert_past_limit(read_state, lengthened(scratch_file("state", header, sizeof header), (off_t)1 << 33), "67108865");
    assert_past_limit(read_state, write_repeated("wide.csv", "", "c#", 65, ""), "64 columns");
}

static void a_csv_state_with_too_many_rows_is_refused_before_it_is_parsed(void **state)
{
    (void)state;
    myr_error error;
    static const char header[] = "x,y,vx,vy,species\n";
    static uint16_t rows[1 << 15];
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        memcpy(&rows[i], "0\n", 2);
    output_file file;
    const char *path = scratch_path("long.csv");
    assert_ok(output_open(&file, path, &error) && output_write(&file, header, strlen(header), &error));
    for (size_t done = 0; done < MYR_LIFE_MAX_PARTICLES; done += COUNT_OF(rows))
        assert_ok(output_write(&file, rows, sizeof rows, &error));
    assert_ok(output_write(&file, rows, 2, &error) && output_commit(&file, &error));
    assert_fails(read_state(path, &error), MYR_ERROR_LIMIT, "long.csv: it has more than 67108864 rows");
    assert_int_equal(unlink(path), 0);
}

static void count_warning(void *user, const char *message)
{
    bool is_stand_in = strstr(message, "C:\\work\\parts\\Sign.PNG is not there") != NULL;
    assert_non_null(strstr(message, is_stand_in ? "Parts/sign.png is used" : "a texture is left out"));
    assert_true(is_stand_in || strstr(message, "gone.png"));
    ((int *)user)[is_stand_in]++;
}

static void names_are_forgiven_and_missing_textures_left_out(void **state)
{
    (void)state;
    myr_error error;
    assert_ok(make_directories(scratch_path("Parts"), &error));
    scratch_text("Parts/wedge.obj", "v 0 0 0\nv 1 0 0\nv 0 2 0\nf 1 2 3\n");
    scratch_picture("Parts/sign.png");
    scratch_json("Base.json", "{'version': 1, 'models': {'a': 'parts\\\\WEDGE.OBJ'}, 'instances': [{'model': 'a'}]}");
    const char *path =
        scratch_json("untidy.JSON",
                     "\xef\xbb\xbf{'extends':\t'base.JSON',\r\n\r\n'particles': [{'count': 1, 'texture': 'gone.png'}],"
                     "'decals': [{'color_texture': 'gone.png'}], 'materials': [{'model': 'a', 'masks': ['gone.png'],"
                     "'layers': [{'mask': 'first.r'}],"
                     "'textures': {'color': 'C:\\\\work\\\\parts\\\\Sign.PNG', 'normal': 'gone.png'}}]}");
    int warnings[2] = {0};
    myr_scene *scene;
    assert_ok(scene = myr_scene_open(
                  path, &(myr_load_desc){.no_cache = true, .observer = {count_warning, .user = warnings}}, &error));
    myr_material_desc surface;
    assert_ok(myr_model_get_material(scene, (myr_model){1}, 0, &surface, &error));
    assert_true(surface.textures[MYR_TEXTURE_COLOR].texture.id && !surface.textures[MYR_TEXTURE_NORMAL].texture.id);
    assert_int_equal(scene->materials.textures.items[surface.masks[0].id - 1].image.pixels[0], 0);
    assert_true(warnings[0] == 1 && warnings[1] == 1);
    myr_scene_destroy(scene);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(totals_are_refused_before_any_work),
        cmocka_unit_test(large_files_are_refused_unread),
        cmocka_unit_test(a_csv_state_with_too_many_rows_is_refused_before_it_is_parsed),
        cmocka_unit_test(names_are_forgiven_and_missing_textures_left_out),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
