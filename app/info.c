#include "commands.h"
#include "json_output.h"
#include "myriad/animation.h"
#include "settings.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

// The names that --animation and --variant take.
typedef struct choices {
    myr_clip_info *clips;
    char (*variants)[64];
    uint32_t clip_count, variant_count;
} choices;

// A scene file has none of its own.
static bool read_choices(const char *path, const myr_load_desc *load, const myr_info *info, choices *found,
                         myr_error *error)
{
    *found =
        (choices){calloc(info->clips + 1, sizeof *found->clips), calloc(info->variants + 1, sizeof *found->variants)};
    if (!found->clips || !found->variants)
        return FAIL(error, MYR_ERROR_MEMORY, "out of memory");
    bool ok = (!info->clips || myr_file_clips(path, load, found->clips, info->clips, &found->clip_count, error)) &&
              (!info->variants ||
               myr_file_variants(path, load, found->variants, info->variants, &found->variant_count, error));
    found->clip_count = MIN(found->clip_count, info->clips);
    found->variant_count = MIN(found->variant_count, info->variants);
    return ok;
}

// A file's names may hold codes that a terminal would obey, and a long one may be cut in the middle of a character.
static json_t *name_to_json(const char *name)
{
    char plain[64] = "";
    size_t length = strnlen(name, sizeof plain);
    for (size_t i = 0; i < length; i++)
        plain[i] = iscntrl((unsigned char)name[i]) ? ' ' : name[i];
    json_t *text;
    while (!(text = json_stringn(plain, length)) && length > 0)
        length--;
    return text;
}

static json_t *choices_to_json(const choices *found)
{
    json_t *clips = json_array(), *variants = json_array();
    for (const myr_clip_info *clip = found->clips; clip < found->clips + found->clip_count; clip++)
        json_array_append_new(clips, json_pack("{so sf sb}", "name", name_to_json(clip->name), "seconds", clip->seconds,
                                               "plays_by_default", clip->plays_by_default));
    for (uint32_t i = 0; i < found->variant_count; i++)
        json_array_append_new(variants, name_to_json(found->variants[i]));
    return json_pack("{so so}", "animations", clips, "variants", variants);
}

static void print_choices(const json_t *lists)
{
    const json_t *clips = json_object_get(lists, "animations"), *variants = json_object_get(lists, "variants");
    for (size_t i = 0; i < json_array_size(clips); i++) {
        const json_t *clip = json_array_get(clips, i);
        printf("animation %-10zu \"%s\", %.3g s%s\n", i, json_string_value(json_object_get(clip, "name")),
               json_number_value(json_object_get(clip, "seconds")),
               json_is_true(json_object_get(clip, "plays_by_default")) ? ", plays by default" : "");
    }
    for (size_t i = 0; i < json_array_size(variants); i++)
        printf("variant              \"%s\"\n", json_string_value(json_array_get(variants, i)));
}

static json_t *info_to_json(const myr_info *info)
{
    const double *low = info->bounds_min, *high = info->bounds_max;
    return json_pack(
        "{sI sI sI sI sI sI sI sI sI sI sI s{s[fff] s[fff]}}", "triangles", (json_int_t)info->triangles, "instances",
        (json_int_t)info->instances, "instanced_triangles", (json_int_t)info->instanced_triangles, "points",
        (json_int_t)info->points, "lines", (json_int_t)info->lines, "meshes", (json_int_t)info->meshes, "materials",
        (json_int_t)info->materials, "textures", (json_int_t)info->textures, "cameras", (json_int_t)info->cameras,
        "emitters", (json_int_t)info->emitters, "particles", (json_int_t)info->particles, "bounds", "min", low[0],
        low[1], low[2], "max", high[0], high[1], high[2]);
}

static void print_info(const myr_info *info)
{
    const double *low = info->bounds_min, *high = info->bounds_max;
    printf("triangles            %" PRIu64 "\n", info->triangles);
    printf("instances            %" PRIu64 "\n", info->instances);
    printf("instanced triangles  %" PRIu64 "\n", info->instanced_triangles);
    if (info->points > 0)
        printf("points               %" PRIu64 "\n", info->points);
    if (info->lines > 0)
        printf("lines                %" PRIu64 "\n", info->lines);
    printf("meshes               %u\n", info->meshes);
    printf("materials            %u\n", info->materials);
    printf("textures             %u\n", info->textures);
    printf("cameras              %u\n", info->cameras);
    if (info->emitters > 0)
        printf("emitters             %u\nparticles            %" PRIu64 "\n", info->emitters, info->particles);
    printf("bounds               %.10g,%.10g,%.10g to %.10g,%.10g,%.10g\n", low[0], low[1], low[2], high[0], high[1],
           high[2]);
}

int info_command(int argc, char **argv)
{
    static const option options[] = {{"--json", NULL, "Print JSON", .parse = parse_switch}, {0}};
    bool as_json = false;
    progress_line progress = {0};
    myr_load_desc load = {.observer = console_observer(&progress)};
    command_line line = {.usage = "INPUT [--json]",
                         .summary = "Lists what a model, a .myr pack or a .json scene holds. Needs no GPU.",
                         .min_operands = 1,
                         .max_operands = 1,
                         .groups = {{options, &as_json}, {load_options, &load}}};
    if (!parse_command_line(&line, argc, argv))
        return line.exit_code;
    myr_info info;
    myr_error error;
    choices found = {0};
    bool ok = myr_file_info(line.operands[0], &load, &info, &error) &&
              read_choices(line.operands[0], &load, &info, &found, &error);
    json_t *lists = ok ? choices_to_json(&found) : NULL;
    if (ok && as_json) {
        json_t *all = info_to_json(&info);
        json_object_update(all, lists);
        ok = write_json(all, NULL, &error);
    } else if (ok) {
        print_info(&info);
        print_choices(lists);
    }
    json_decref(lists);
    free(found.clips);
    free(found.variants);
    return ok ? EXIT_SUCCESS : report_failure(&error);
}
