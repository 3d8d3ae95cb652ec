// Small files that ask for a great deal are refused under a cap on time and memory, and so are files that change.
#include "base/input.h"
#include "image/exr.h"
#include "import/lut.h"
#include "myriad/image.h"
#include "support/gltf_writer.h"
#include "support/imported.h"
#include "support/program.h"

#include <fcntl.h>
#include <libdeflate.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { CAP_MIB = 192 };

#ifdef __SANITIZE_ADDRESS__
enum { CAP_SECONDS = 4 };

// The sanitizer reserves terabytes of addresses, so it has a cap of its own.
const char *__asan_default_options(void); // NOLINT(bugprone-reserved-identifier): the sanitizer looks for this name
const char *__asan_default_options(void)
{
    return "max_allocation_size_mb=192:allocator_may_return_null=1";
}

static void cap_memory(void)
{
}
#else
enum { CAP_SECONDS = 2 };

static void cap_memory(void)
{
    char pages[64] = {0};
    FILE *sizes = fopen("/proc/self/statm", "r");
    if (!sizes || !fgets(pages, sizeof pages, sizes) || fclose(sizes) != 0)
        _exit(1);
    rlim_t limit = strtoull(pages, NULL, 10) * getpagesize() + ((rlim_t)CAP_MIB << 20);
    setrlimit(RLIMIT_AS, &(struct rlimit){limit, limit});
}
#endif

// For a model that is read, the message counts its warnings.
static void read_any(const char *path, myr_error *error)
{
    model result;
    if (path_has_extension(path, ".cube"))
        myr_lut_read(path, error);
    else if (path_has_extension(path, ".hdr") || path_has_extension(path, ".exr"))
        hdr_read(path, &(hdr_image){0}, error);
    else if (myr_image_can_write(path))
        myr_image_read(path, &(myr_image){0}, error);
    else if (import_model(path, &(myr_load_desc){.threads = 1}, &result, error))
        error_set(error, MYR_OK, "%s: %zu warnings", path, result.warnings.count);
}

static myr_error read_under_caps(const char *path)
{
    myr_error *shared = mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    assert_ptr_not_equal(shared, MAP_FAILED);
    pid_t child = fork();
    if (child == 0) {
        signal(SIGSEGV, SIG_DFL);
        setrlimit(RLIMIT_CPU, &(struct rlimit){CAP_SECONDS, CAP_SECONDS});
        cap_memory();
        read_any(path, shared);
        _exit(0);
    }
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    if (status != 0)
        fail_msg("%s: the child ended with status %d", path, status);
    myr_error error = *shared;
    munmap(shared, sizeof *shared);
    assert_contains(error.message, strrchr(path, '/') + 1);
    return error;
}

#define assert_capped(path, status, text)                                                                              \
    do {                                                                                                               \
        myr_error met = read_under_caps(path);                                                                         \
        check_error(__FILE__, __LINE__, &met, status, text);                                                           \
    } while (0)

// `item` is repeated, with its number for each # in it.
static const char *save_repeated(const char *name, const char *start, const char *item, int count, const char *end)
{
    draft file = {0};
    draft_bytes(&file, start, strlen(start));
    for (int i = 0; i < count; i++) {
        const char *rest = item;
        for (const char *mark; (mark = strchr(rest, '#')); rest = mark + 1)
            draft_print(&file, "%.*s%d", (int)(mark - rest), rest, i);
        draft_bytes(&file, rest, strlen(rest));
    }
    draft_bytes(&file, end, strlen(end));
    const char *path = scratch_file(name, file.items, file.count);
    free(file.items);
    return path;
}

#define PLY_START(count)                                                                                               \
    "ply\nformat ascii 1.0\nelement vertex " count "\nproperty float x\nproperty float y\nproperty float z\n"
#define CORNERS "v 0 0 0\nv 1 0 0\nv 0 1 0\n"

static void counts_are_checked_against_the_size_of_the_file(void **state)
{
    (void)state;
    uint32_t stl[34] = {[20] = 1000000000};
    assert_capped(scratch_file("a.stl", stl, sizeof stl), MYR_ERROR_FORMAT, "declares 1000000000 triangles");
    assert_capped(scratch_text("a.ply", PLY_START("4000000000") "end_header\n0 0 0\n"), MYR_ERROR_FORMAT, "too short");
    assert_capped(scratch_text("b.ply", PLY_START("1") "element face 1\nproperty list int int vertex_indices\n"
                                                       "end_header\n0 0 0\n1000000000 0 0 0\n"),
                  MYR_ERROR_FORMAT, "cut short");
    assert_capped(scratch_text("a.cube", "LUT_3D_SIZE 256\n0 0 0\n"), MYR_ERROR_FORMAT, "too short");
    assert_capped(scratch_text("b.cube", "LUT_3D_SIZE 257\n0 0 0\n"), MYR_ERROR_LIMIT, "at most 256");
    assert_capped(scratch_text("a.hdr", "#?RADIANCE\n\n-Y 16384 +X 16384\n...."), MYR_ERROR_FORMAT, "too short");
    assert_capped(scratch_text("b.hdr", "#?RADIANCE\n\n-Y 1 +X 16385\n...."), MYR_ERROR_LIMIT, "16384");
}

static void put_big_endian(uint8_t *at, uint32_t value, int size)
{
    for (int i = 0; i < size; i++)
        at[i] = (uint8_t)(value >> 8 * (size - 1 - i));
}

// A picture of one pixel, whose header claims another size. Zeros follow it up to `size` bytes.
static const char *save_with_false_size(const char *name, uint32_t side, size_t size)
{
    myr_error error;
    uint8_t *data, *file;
    size_t true_size;
    assert_ok(myr_image_encode(&(myr_image){1, 1, (uint8_t[4]){0}}, name, &data, &true_size, &error));
    assert_ok(ALLOCATE(file, size, &error));
    memcpy(file, data, true_size);
    bool is_png = path_has_extension(name, ".png");
    uint8_t *sides = is_png ? file + 16 : (uint8_t *)memmem(file, size, "\xff\xc0", 2) + 5;
    for (int i = 0, width = is_png ? 4 : 2; i < 2; i++)
        put_big_endian(sides + (ptrdiff_t)i * width, side, width);
    if (is_png)
        put_big_endian(file + 29, libdeflate_crc32(0, file + 12, 17), 4);
    const char *path = scratch_file(name, file, size);
    free(data);
    free(file);
    return path;
}

static void pictures_are_measured_before_they_are_decoded(void **state)
{
    (void)state;
    myr_error error;
    for (int i = 0; i < 2; i++) {
        assert_capped(save_with_false_size(i ? "a.png" : "a.jpg", 16385, 2000), MYR_ERROR_LIMIT, "16384 pixels a side");
        assert_capped(save_with_false_size(i ? "a.png" : "a.jpg", 16384, 2000), MYR_ERROR_FORMAT, "too short");
    }
    bytes png;
    assert_ok(file_read(save_with_false_size("a.png", 4096, 70000), &png, &error));
    gltf_writer writer = writer_triangle();
    writer_view(&writer, png.data, png.size, "");
    file_unmap(&png);
    writer_set(&writer, "'meshes':[]");
    for (int i = 0; i < 100; i++) {
        char text[128];
        writer_append(&writer, "images", "'bufferView':1");
        snprintf(text, sizeof text, "'source':%d", i);
        writer_append(&writer, "textures", text);
        snprintf(text, sizeof text, "'emissiveTexture':{'index':%d}", i);
        writer_append(&writer, "materials", text);
        snprintf(text, sizeof text, "'primitives':[{'attributes':{'POSITION':0},'material':%d}]", i);
        writer_append(&writer, "meshes", text);
    }
    assert_capped(writer_save(&writer), MYR_ERROR_LIMIT, "would unpack to");
}

static void an_exr_window_is_bounded_by_the_size_of_the_file(void **state)
{
    (void)state;
    myr_error error;
    bytes file;
    const char *path = scratch_path("wide.exr");
    assert_ok(exr_write(path, 1, 1, (uint16_t[4]){0}, 1, &error) && file_read(path, &file, &error));
    static const char attribute[] = "displayWindow\0box2i";
    const uint8_t *window = memmem(file.data, file.size, attribute, sizeof attribute);
    int descriptor = open(path, O_WRONLY);
    off_t corner = window - file.data + (off_t)sizeof attribute + 12;
    assert_true(pwrite(descriptor, (int32_t[]){16383, 16383}, 8, corner) == 8 && close(descriptor) == 0);
    file_unmap(&file);
    assert_capped(path, MYR_ERROR_LIMIT, "would unpack to 3072 MiB");
}

static void what_gltf_shares_is_counted_for_each_use(void **state)
{
    (void)state;
    // Accessors 1 to 3 are zeros that take no room in the file.
    static const struct {
        const char *members, *list, *item, *cause;
    } cases[] = {
        {"", "meshes", "'primitives':[{'attributes':{'POSITION':1}}]", "would unpack"},
        {ONE_MESH("'attributes':{'POSITION':1},'targets':[{}]"), "nodes", "'mesh':0,'weights':[1]", "would unpack"},
        {"", "nodes", "'mesh':0,'extensions':{'EXT_mesh_gpu_instancing':{'attributes':{'TRANSLATION':1}}}",
         "instances, and the limit is 67108864"},
        {"'nodes':[{'mesh':0}]", "animations",
         "'samplers':[{'input':2,'output':1}],'channels':[{'sampler':0,'target':{'node':0,'path':'scale'}}]",
         "would unpack"},
        {ONE_MESH("'attributes':{'POSITION':1,'JOINTS_0':0}") ",'skins':[{'joints':[0]}],'animations':[{'samplers':[{"
                                                              "'input':3,'output':0}],'channels':[{'sampler':0,'target'"
                                                              ":{'node':0,'path':'scale'}}]}]",
         "nodes", "'mesh':0,'skin':0", "would unpack"},
        {"", "bufferViews",
         "'extensions':{'EXT_meshopt_compression':{'buffer':0,'byteLength':60000,'mode':'ATTRIBUTES','byteStride':12,"
         "'count':4e6}}",
         "would unpack"},
    };
    static const uint8_t padding[60000];
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        gltf_writer writer = writer_triangle();
        writer_view(&writer, padding, sizeof padding, "");
        writer_append(&writer, "accessors", "'componentType':5126,'type':'VEC3','count':3000000");
        writer_append(&writer, "accessors", "'componentType':5126,'type':'SCALAR','count':3000000");
        writer_append(&writer, "accessors", "'componentType':5126,'type':'SCALAR','count':3");
        writer_set(&writer, cases[i].members);
        for (int copy = 0; copy < 100; copy++)
            writer_append(&writer, cases[i].list, cases[i].item);
        assert_capped(writer_save(&writer), MYR_ERROR_LIMIT, cases[i].cause);
    }
}

static void draco_counts_are_read_before_decoding(void **state)
{
    (void)state;
    // 2^28 triangles and vertices, in each of the two methods.
    static const char streams[][24] = {"DRACO\2\2\1\0\0\0\x80\x80\x80\x80\1\x80\x80\x80\x80\1",
                                       "DRACO\2\2\1\1\0\0\0\x80\x80\x80\x80\1\x80\x80\x80\x80\1"};
    for (size_t i = 0; i < COUNT_OF(streams); i++) {
        gltf_writer writer = writer_triangle();
        writer_view(&writer, streams[i], sizeof streams[i], "");
        writer_set(
            &writer,
            ONE_MESH("'attributes':{'POSITION':0},'extensions':{'KHR_draco_mesh_compression':{'bufferView':1}}"));
        assert_capped(writer_save(&writer), MYR_ERROR_LIMIT, "would unpack");
    }
}

static void depth_and_repetition_are_bounded(void **state)
{
    (void)state;
    assert_capped(save_repeated("deep.gltf", "{\"extras\":", "[", 100000, ""), MYR_ERROR_FORMAT, "invalid JSON");
    assert_capped(save_repeated("long.obj", CORNERS "f", " 1 2 3", 350000, "\n"), MYR_ERROR_LIMIT,
                  "a polygon has 1050000 vertices");
    assert_capped(save_repeated("many.obj", CORNERS "usemtl a\nf 1 2 3\nmtllib", " /absent/#", 40000, "\n"),
                  MYR_ERROR_LIMIT, "more than 65536 places");
    save_repeated("noisy.mtl", "newmtl a\n", "Kd unreadable#\n", 50000, "");
    assert_capped(save_repeated("noisy.obj", CORNERS "usemtl a\nf 1 2 3\n", "mtllib noisy.mtl\n", 20000, ""), MYR_OK,
                  "101 warnings");
}

#define COLLADA(nodes) "<COLLADA version='1.4.1'><library_visual_scenes><visual_scene id='s'>" nodes
#define COLLADA_END "</visual_scene></library_visual_scenes><scene><instance_visual_scene url='#s'/></scene></COLLADA>"

static void assimp_cannot_crash_or_exhaust_its_caller(void **state)
{
    (void)state;
    assert_capped(scratch_text("loop.dae", COLLADA("<node id='a'><instance_node url='#a'/></node>") COLLADA_END),
                  MYR_ERROR_FORMAT, "contains itself");
    assert_capped(save_repeated("deep.fbx", "", "A: {\n", 200000, ""), MYR_ERROR_FORMAT, "nested too deeply");
    // The sanitizer ends a program whose `new` fails, so the cause varies.
    assert_int_not_equal(read_under_caps(scratch_text("a.off", "OFF\n200000000 1 0\n0 0 0\n3 0 0 0\n")).status, MYR_OK);
#ifndef __SANITIZE_ADDRESS__ // whose cap is on each allocation, and not on their sum
    draft doubling = {0};
    draft_print(&doubling, COLLADA(""));
    for (int i = 0; i < 40; i++)
        draft_print(&doubling, "<node id='n%d'><instance_node url='#n%d'/><instance_node url='#n%d'/></node>", i, i + 1,
                    i + 1);
    draft_print(&doubling, COLLADA_END);
    assert_capped(scratch_file("doubling.dae", doubling.items, doubling.count), MYR_ERROR_LIMIT, "its size allows");
    free(doubling.items);
#endif
}

// Goes on writing, as an exporter does.
static void cut_the_file(void *path, const char *task, double fraction)
{
    (void)task;
    assert_int_equal(truncate(path, (off_t)(100 * fraction)), 0);
}

static void a_file_that_is_cut_while_it_is_read_is_an_error(void **state)
{
    (void)state;
    myr_error error;
    model result;
    scratch_text("cut.mtl", "newmtl a\n");
    for (int i = 0; i < 2; i++) {
        const char *path = save_repeated("cut.obj", "mtllib cut.mtl\nusemtl a\n" CORNERS, "f 1 2 3\n", 5000, "");
        const char *victim = i ? path : scratch_path("cut.mtl");
        myr_load_desc desc = {.threads = 1, .observer = {.progress = cut_the_file, .user = (void *)victim}};
        assert_fails(import_model(path, &desc, &result, &error), MYR_ERROR_IO, "it changed while it was being read");
        assert_contains(error.message, victim);
    }
}

typedef struct rewriting {
    char *at;
    const char *text;
} rewriting;

static void rewrite(void *user, const char *task, double fraction)
{
    (void)task, (void)fraction;
    const rewriting *change = user;
    memcpy(change->at, change->text, strlen(change->text));
}

// As a mapped file is when it is written in place. The first piece has been counted by then.
static void a_later_pass_never_overruns_what_an_earlier_one_counted(void **state)
{
    (void)state;
    static const char *const cases[][3] = {
        {"a.obj", "#######\n" CORNERS "f 1 2 3\n", "vt 0 0 "},
        {"a.obj", "#######\n" CORNERS "f 1 2 3\n", "f 1 2 3"},
        {"a.obj", "########\n" CORNERS "f 1 2 3\n", "usemtl a"},
        {"a.stl", "solid abcdefghijkl\nendsolid\n", "solid\nvertex 0 0 0"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char text[128];
        size_t size = (size_t)snprintf(text, sizeof text, "%s", cases[i][1]);
        myr_load_desc desc = {.threads = 1, .observer = {.progress = rewrite, .user = &(rewriting){text, cases[i][2]}}};
        reader_input input = {.path = cases[i][0], .file = {(uint8_t *)text, size}, .desc = &desc};
        myr_error error;
        model result;
        assert_fails(import_bytes(&input, &result, &error), MYR_ERROR_IO, "it changed");
    }
}

// The program waits to write its warning to a full pipe, with the pack mapped, while the pack is emptied.
static void the_program_names_a_mapped_file_that_is_cut(void **state)
{
    (void)state;
    myr_error error;
    const char *pack = scratch_path("cut.myr");
    save_repeated("loud.mtl", "newmtl a\n", "Kd unreadable number #\n", 100, "");
    assert_ok(myr_build_pack(scratch_text("loud.obj", "mtllib loud.mtl\nusemtl a\n" CORNERS "f 1 2 3\n"), pack, NULL,
                             &error));
    int ends[2] = {0}, status = 0;
    assert_true(pipe(ends) == 0 && fcntl(ends[0], F_SETPIPE_SZ, 4096) == 4096);
    pid_t child = fork();
    if (child == 0) {
        dup2(ends[1], STDERR_FILENO);
        execl(MYRIAD_PROGRAM, "myriad", "info", pack, NULL);
        _exit(0);
    }
    close(ends[1]);
    static char said[1 << 16];
    assert_true(read(ends[0], said, 1) == 1 && truncate(pack, 0) == 0);
    for (ssize_t size = 1, count; (count = read(ends[0], said + size, sizeof said - 1 - size)) > 0;)
        size += count;
    assert_true(close(ends[0]) == 0 && waitpid(child, &status, 0) == child && WIFEXITED(status));
    assert_int_equal(WEXITSTATUS(status), 1);
    assert_contains(said, "cut.myr: it was cut short");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(counts_are_checked_against_the_size_of_the_file),
        cmocka_unit_test(pictures_are_measured_before_they_are_decoded),
        cmocka_unit_test(an_exr_window_is_bounded_by_the_size_of_the_file),
        cmocka_unit_test(what_gltf_shares_is_counted_for_each_use),
        cmocka_unit_test(draco_counts_are_read_before_decoding),
        cmocka_unit_test(depth_and_repetition_are_bounded),
        cmocka_unit_test(assimp_cannot_crash_or_exhaust_its_caller),
        cmocka_unit_test(a_file_that_is_cut_while_it_is_read_is_an_error),
        cmocka_unit_test(a_later_pass_never_overruns_what_an_earlier_one_counted),
        cmocka_unit_test(the_program_names_a_mapped_file_that_is_cut),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
