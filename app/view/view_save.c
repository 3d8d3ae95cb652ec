// Saving the view: the scene's own file, with what was changed in the window.
#include "json_output.h"
#include "outputs.h"
#include "paths.h"
#include "viewer.h"

#include <math.h>
#include <string.h>
#include <sys/stat.h>

enum { MOST_VARIANTS = 256 };

typedef struct move {
    const char *from, *to; // scene files
} move;

static bool may_name_file(const char *parent, const char *key)
{
    return strcmp(parent, "models") == 0 || strcmp(parent, "textures") == 0 || strcmp(key, "path") == 0 ||
           strcmp(key, "lut") == 0 || strcmp(key, "overlay") == 0 || strcmp(key, "rules") == 0 ||
           strcmp(key, "$schema") == 0 || strstr(key, "texture");
}

// What names no file is a generated texture or an address.
static bool move_path(json_t *object, void *entry, const char *name, move files)
{
    char path[PATH_MAX];
    struct stat found;
    path_beside_file(path, files.from, name);
    return name[0] == '/' || stat(path, &found) != 0 || !S_ISREG(found.st_mode) ||
           json_object_iter_set_new(object, entry, path_to_json(files.to, path)) == 0;
}

// Paths start at the scene file's folder, so they change with it. `parent` is the key of `value`.
static bool move_paths(json_t *value, const char *parent, move files)
{
    bool ok = true;
    for (size_t i = 0; i < json_array_size(value); i++)
        ok &= move_paths(json_array_get(value, i), "", files);
    for (void *entry = json_object_iter(value); entry; entry = json_object_iter_next(value, entry)) {
        const char *key = json_object_iter_key(entry), *name = json_string_value(json_object_iter_value(entry));
        if (!name) // a model's name is no key
            ok &= move_paths(json_object_iter_value(entry), strcmp(parent, "models") == 0 ? "" : key, files);
        else if (may_name_file(parent, key))
            ok &= move_path(value, entry, name, files);
    }
    return ok;
}

// So that counts read as counts. It takes over `value`.
static json_t *with_whole_numbers(json_t *value)
{
    double number = json_real_value(value);
    if (json_is_real(value) && number == floor(number) && fabs(number) < 1e15) {
        json_decref(value);
        return json_integer((json_int_t)number);
    }
    for (size_t i = 0; i < json_array_size(value); i++)
        json_array_set_new(value, i, with_whole_numbers(json_incref(json_array_get(value, i))));
    for (void *entry = json_object_iter(value); entry; entry = json_object_iter_next(value, entry))
        json_object_iter_set_new(value, entry, with_whole_numbers(json_incref(json_object_iter_value(entry))));
    return value;
}

static bool write_camera(const myr_camera *camera, json_t *document)
{
    json_t *object =
        json_pack("{so so so sf}", "eye", numbers_to_json(camera->eye, 3), "target", numbers_to_json(camera->target, 3),
                  "up", numbers_to_json(camera->up, 3), "fov", camera->fov > 0 ? camera->fov : MYR_DEFAULT_FOV);
    json_object_del(document, "camera_path");
    return json_object_set_new(document, "camera", object) == 0 &&
           (camera->ortho_height <= 0 ||
            json_object_set_new(object, "ortho_height", json_real(camera->ortho_height)) == 0) &&
           (camera->near <= 0 || json_object_set_new(object, "near", json_real(camera->near)) == 0);
}

static bool write_lone_model(const viewer *app, json_t *document, const char *path)
{
    json_t *model = json_object_get(json_object_get(document, "models"), "model");
    return json_object_set_new(model, "path", path_to_json(path, app->open.path)) == 0 &&
           (app->time.clip == MYR_DEFAULT_CLIPS ||
            json_object_set_new(model, "clip", json_integer(app->time.clip)) == 0);
}

static bool has_variant(const viewer *app, const json_t *model, const char *path)
{
    const char *name = json_string_value(json_is_object(model) ? json_object_get(model, "path") : model);
    char file[PATH_MAX], variants[MOST_VARIANTS][64];
    uint32_t count = 0;
    myr_error error;
    if (!name)
        return false;
    path_beside_file(file, path, name);
    if (!myr_file_variants(file, NULL, variants, MOST_VARIANTS, &count, &error))
        return false;
    for (uint32_t i = 0; i < count && i < MOST_VARIANTS; i++)
        if (strcmp(variants[i], app->time.variant) == 0)
            return true;
    return false;
}

static bool write_variant(const viewer *app, json_t *document, const char *path)
{
    json_t *models = json_object_get(document, "models");
    int failed = !json_object_get(document, "materials") && json_object_set_new(document, "materials", json_array());
    for (void *entry = json_object_iter(models); entry; entry = json_object_iter_next(models, entry))
        if (has_variant(app, json_object_iter_value(entry), path))
            failed |= json_array_append_new(
                json_object_get(document, "materials"),
                json_pack("{ss ss}", "model", json_object_iter_key(entry), "variant", app->time.variant));
    return !failed;
}

static bool describe_view(const viewer *app, json_t *document, const char *path)
{
    if (app->settings.scene.environment) // which lights the scene alone
        json_object_del(document, "lamps");
    return document && move_paths(document, "", (move){app->open.path, path}) &&
           (has_extension(app->open.path, ".json") || write_lone_model(app, document, path)) &&
           (!app->time.variant[0] || write_variant(app, document, path)) && write_camera(&app->desc.camera, document) &&
           (!app->time.has_time || json_object_set_new(document, "time", json_real(app->time.seconds)) == 0) &&
           surroundings_write(&app->around, document, path) && write_effects(app, document, path) &&
           write_particles(app, document);
}

static bool write_view(const viewer *app, const char *path, myr_error *error)
{
    if (!has_extension(path, ".json"))
        return FAIL(error, MYR_ERROR_ARGUMENT, "%s: the name of a scene file must end in .json", path);
    if (!check_output(path, NULL, error))
        return false;
    json_t *document = json_deep_copy(app->open.document);
    if (describe_view(app, document, path))
        return write_json(with_whole_numbers(document), path, error);
    json_decref(document);
    return FAIL(error, MYR_ERROR_IO, "%s: cannot name the scene's files: one is gone, or its path is not UTF-8", path);
}

// A scene file holds no settings of the picture.
static void describe_flags(const myr_frame_desc *desc, char *flags, size_t size)
{
    const myr_frame_desc usual = myr_frame_default_desc();
    bool shows = strcmp(desc->show, usual.show) != 0;
    char error[32] = "", samples[32] = "";
    if (desc->samples)
        snprintf(samples, sizeof samples, " --samples %u", desc->samples);
    if (desc->lod_error != usual.lod_error)
        snprintf(error, sizeof error, " --lod-error %g", desc->lod_error);
    snprintf(flags, size, "--size %ux%u%s%s%s%s%s", desc->width, desc->height, samples, shows ? " --show " : "",
             shows ? desc->show : "", error, desc->transparent ? " --background transparent" : "");
}

void viewer_save(viewer *app, const char *path)
{
    char name[PATH_MAX], flags[160];
    myr_error error;
    unused_name(name, app->open.path, "-view", ".json");
    path = path ? path : name;
    viewer_arrive(app);
    describe_flags(&app->desc, flags, sizeof flags);
    if (chrome_check(&app->frame, write_view(app, path, &error), &error))
        chrome_notice(&app->frame, "Saved %s. Render it with %s", path, flags);
}
