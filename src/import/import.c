#include "import/import.h"

#include "base/jobs.h"
#include "image/decode.h"
#include "import/pieces.h"
#include "import/references.h"
#include "import/text.h"

#include <unistd.h>

#define FINISHING_TASK "Preparing meshes"

// A mesh with this many triangles gets every thread to itself.
enum { BIG_MESH_TRIANGLES = 100000 };

static reader_function *pick_reader(const char *path)
{
    static const struct {
        const char *extension;
        reader_function *read;
    } readers[] = {
        {".gltf", read_gltf}, {".glb", read_gltf}, {".vrm", read_gltf},
        {".ply", read_ply},   {".stl", read_stl},  {".obj", read_obj},
    };
    for (size_t i = 0; i < COUNT_OF(readers); i++)
        if (path_has_extension(path, readers[i].extension))
            return readers[i].read;
    return read_with_assimp;
}

static bool check_materials(const model *source, const mesh *part, myr_error *error)
{
    uint32_t highest = part->vertex_materials ? 0 : part->material;
    for (size_t i = 0; part->vertex_materials && i < part->vertex_count; i++)
        highest = MAX(highest, part->vertex_materials[i]);
    return highest < source->materials.count ||
           FAIL(error, MYR_ERROR_FORMAT, "material %u is used but does not exist", highest);
}

static bool finish_mesh(model *target, size_t index, uint32_t threads, myr_error *error)
{
    mesh *part = &target->meshes.items[index];
    if (mesh_item_count(part) == 0 || (check_materials(target, part, error) && mesh_finish(part, threads, error)))
        return true;
    return target->meshes.count > 1 && FAIL_IN(error, "mesh %zu", index);
}

static bool finish_small_mesh(void *context, size_t index, uint32_t worker, myr_error *error)
{
    (void)worker;
    model *target = context;
    return mesh_item_count(&target->meshes.items[index]) >= BIG_MESH_TRIANGLES || finish_mesh(target, index, 1, error);
}

static bool finish_meshes(model *target, const myr_load_desc *desc, myr_error *error)
{
    report_progress(&desc->observer, FINISHING_TASK, 0);
    if (!parallel_for(desc->threads, target->meshes.count, finish_small_mesh, target, error))
        return false;
    for (size_t i = 0; i < target->meshes.count; i++) {
        if (mesh_item_count(&target->meshes.items[i]) < BIG_MESH_TRIANGLES)
            continue;
        report_progress(&desc->observer, FINISHING_TASK, (double)i / (double)target->meshes.count);
        if (!finish_mesh(target, i, desc->threads, error))
            return false;
    }
    report_progress(&desc->observer, FINISHING_TASK, 1);
    return true;
}

static bool check_placements(const model *source, myr_error *error)
{
    for (size_t i = 0; i < source->placements.count; i++) {
        const placement *placed = &source->placements.items[i];
        if (placed->mesh >= source->meshes.count)
            return FAIL(error, MYR_ERROR_FORMAT, "mesh %u is used but does not exist", placed->mesh);
        if (!transform_is_finite(&placed->transform) || !dvec3_is_finite(source->meshes.items[placed->mesh].origin))
            return FAIL(error, MYR_ERROR_FORMAT, "a transform of mesh %u is not finite", placed->mesh);
    }
    return true;
}

// `numbers` has each mesh's new number, or NO_INDEX.
static void renumber_meshes(model *target, const uint32_t *numbers)
{
    size_t placed = 0, deformers = 0, next_deformer = 0, deformables = 0;
    for (size_t i = 0; i < target->placements.count; i++) {
        placement moved = target->placements.items[i];
        moved.mesh = numbers[moved.mesh];
        bool bends = next_deformer < target->deformers.count && target->deformers.items[next_deformer].placement == i;
        next_deformer += bends;
        if (moved.mesh == NO_INDEX)
            continue;
        if (bends) {
            target->deformers.items[deformers] = target->deformers.items[next_deformer - 1];
            target->deformers.items[deformers++].placement = (uint32_t)placed;
        }
        target->placements.items[placed++] = moved;
    }
    for (size_t i = 0; i < target->deformables.count; i++) {
        deformable_mesh shape = target->deformables.items[i];
        shape.mesh_index = numbers[shape.mesh_index];
        if (shape.mesh_index != NO_INDEX)
            target->deformables.items[deformables++] = shape;
    }
    target->placements.count = placed;
    target->deformers.count = deformers;
    target->deformables.count = deformables;
}

static bool drop_empty_meshes(model *target, myr_error *error)
{
    uint32_t *numbers, kept = 0;
    if (!ALLOCATE(numbers, target->meshes.count, error))
        return false;
    for (size_t i = 0; i < target->meshes.count; i++) {
        numbers[i] = mesh_item_count(&target->meshes.items[i]) ? kept++ : NO_INDEX;
        if (numbers[i] == NO_INDEX)
            mesh_free(&target->meshes.items[i]);
        else
            target->meshes.items[numbers[i]] = target->meshes.items[i];
    }
    target->meshes.count = kept;
    renumber_meshes(target, numbers);
    free(numbers);
    return target->placements.count > 0 ||
           FAIL(error, MYR_ERROR_UNSUPPORTED, "there are no triangles, lines or points to draw");
}

static bool read_once(reader_input input, bool checks_images, model *result, myr_error *error)
{
    references others = {.target = result,
                         .model_path = input.path,
                         .allowance.stored = (double)input.file.size,
                         .checks_images = checks_images};
    input.others = &others;
    result->spill = spill_create(input.desc->build_memory_mib, input.desc->cache_dir, error);
    if (!result->spill)
        return false;
    spill_watch(result->spill, input.is_mapped ? input.file : (bytes){0}, input.descriptor);
    bool ok = references_start(&others, error) && pick_reader(input.path)(&input, result, error);
    spill_watch(result->spill, (bytes){0}, -1);
    ok = references_check_versions(&others, error) && ok;
    references_free(&others);
    return ok;
}

static bool check_image(void *context, size_t index, uint32_t worker, myr_error *error)
{
    (void)worker;
    const model_image *image = &((const model *)context)->images.items[index];
    return image_check((bytes){image->data, image->size}, error);
}

// Damaged images are rare, so all are checked at once afterwards. What a reader makes of a material depends on which of
// its images it has, so if one is damaged the model is read again.
static bool read_with_sound_images(const reader_input *input, model *result, myr_error *error)
{
    if (!read_once(*input, false, result, error))
        return false;
    if (parallel_for(input->desc->threads, result->images.count, check_image, result, error))
        return true;
    model_free(result);
    myr_load_desc quiet = *input->desc;
    quiet.observer.progress = NULL;
    reader_input again = *input;
    again.desc = &quiet;
    return read_once(again, true, result, error);
}

// What a download often leaves under a model's name, of which a reader can only say that its syntax is wrong.
static void explain_wrong_kind(bytes file, myr_error *error)
{
    static const char *const kinds[][2] = {
        {"version https://git-lfs", "it is a Git LFS pointer, not the model: run \"git lfs pull\""},
        {"<!doctype html", "it is a web page, not a model: download the raw file"},
        {"\x1f\x8b", "it is compressed with gzip: unpack it first"},
    };
    text start = lines_of(file, false).rest;
    skip_blanks(&start);
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        size_t length = MIN(strlen(kinds[i][0]), (size_t)(start.end - start.at));
        if (has_mark(file, 0, kinds[i][0]) || word_is((text){start.at, start.at + length}, kinds[i][0]))
            error_set(error, MYR_ERROR_FORMAT, "%s", kinds[i][1]);
    }
}

bool import_bytes(const reader_input *input, model *result, myr_error *error)
{
    *result = (model){0};
    bool ok = input->file.size > 0 ? read_with_sound_images(input, result, error)
                                   : FAIL(error, MYR_ERROR_FORMAT, "the file is empty");
    if (ok)
        report_progress(&input->desc->observer, READING_TASK, 1);
    else if (error->status == MYR_ERROR_FORMAT && input->file.size > 0)
        explain_wrong_kind(input->file, error);
    if (ok && check_placements(result, error) && finish_meshes(result, input->desc, error) &&
        drop_empty_meshes(result, error))
        return true;
    model_free(result);
    return FAIL_IN(error, "%s", input->path);
}

bool import_model(const char *path, const myr_load_desc *desc, model *result, myr_error *error)
{
    *result = (model){0};
    reader_input input = {.path = path, .desc = desc ? desc : &(myr_load_desc){0}};
    uint64_t version = file_version(path);
    if ((input.descriptor = file_read_open(path, &input.file, error)) < 0)
        return false;
    input.is_mapped = input.file.size > MAX_COPIED_BYTES;
    bool ok = import_bytes(&input, result, error);
    file_unmap(&input.file);
    close(input.descriptor);
    // A change is also the true cause of any fault that was found.
    if (file_check_version(path, version, error))
        return ok;
    model_free(result);
    return false;
}
