#include "json_output.h"

#include "console.h"

#include <stdlib.h>
#include <string.h>

// Releases the value if anything that went into it was missing.
static json_t *unless_failed(json_t *value, int failed)
{
    if (failed)
        json_decref(value);
    return failed ? NULL : value;
}

json_t *passes_to_json(const myr_pass_time *passes, uint32_t count)
{
    json_t *list = json_array();
    int failed = 0;
    for (const myr_pass_time *pass = passes; pass < passes + count; pass++)
        failed |= json_array_append_new(list, json_pack("{ss sf}", "name", pass->name, "ms", pass->milliseconds));
    return unless_failed(list, failed);
}

static json_t *used_targets(const myr_frame_anatomy *anatomy, const myr_frame_pass *pass, uint8_t use)
{
    json_t *list = json_array();
    int failed = 0;
    for (uint32_t i = 0; i < anatomy->target_count; i++)
        if (pass->uses[i] == use)
            failed |= json_array_append_new(list, json_string(anatomy->targets[i].name));
    return unless_failed(list, failed);
}

json_t *graph_to_json(const myr_frame_anatomy *anatomy)
{
    json_t *passes = json_array(), *targets = json_array();
    int failed = 0;
    for (const myr_frame_pass *pass = anatomy->passes; pass < anatomy->passes + anatomy->pass_count; pass++)
        failed |= json_array_append_new(passes, json_pack("{ss so so}", "name", pass->name, "reads",
                                                          used_targets(anatomy, pass, MYR_USE_READ), "writes",
                                                          used_targets(anatomy, pass, MYR_USE_WRITE)));
    for (const myr_frame_target *target = anatomy->targets; target < anatomy->targets + anatomy->target_count; target++)
        failed |=
            json_array_append_new(targets, json_pack("{ss sI sb}", "name", target->name, "bytes",
                                                     (json_int_t)target->bytes, "transient", target->is_transient));
    return unless_failed(json_pack("{so so}", "passes", passes, "targets", targets), failed);
}

static json_t *frame_passes_to_json(const myr_frame_anatomy *anatomy)
{
    json_t *list = json_array();
    int failed = 0;
    for (const myr_frame_pass *pass = anatomy->passes; pass < anatomy->passes + anatomy->pass_count; pass++)
        failed |= json_array_append_new(list, json_pack("{ss sf ss si sI}", "name", pass->name, "ms",
                                                        pass->milliseconds, "stage", pass->stage, "runs",
                                                        (int)pass->runs, "bytes", (json_int_t)pass->bytes));
    return unless_failed(list, failed);
}

json_t *frame_stats_to_json(const myr_frame_stats *stats)
{
    const struct {
        const char *name;
        uint64_t value;
    } counts[] = {
        {"samples", stats->samples},
        {"tiles", stats->tiles},
        {"shadow_maps", stats->shadow_maps},
        {"instances", stats->instances},
        {"clusters", stats->clusters},
        {"triangles", stats->triangles},
        {"late_clusters", stats->late_clusters},
        {"hardware_triangles", stats->hardware_triangles},
        {"pages", stats->pages},
        {"resident_pages", stats->resident_pages},
        {"missing_pages", stats->missing_pages},
        {"gpu_memory_bytes", stats->gpu_memory},
        {"geometry_memory_bytes", stats->geometry_memory},
        {"allocations", stats->allocations},
        {"pipelines", stats->pipelines},
        {"drawn_width", stats->drawn_width},
        {"drawn_height", stats->drawn_height},
    };
    json_t *object = json_pack("{sf sf sf sf sf}", "gpu_ms", stats->gpu_milliseconds, "geometry_ms",
                               stats->geometry_milliseconds, "cpu_ms", stats->cpu_milliseconds, "exposure",
                               stats->exposure, "focus_distance", stats->focus_distance);
    int failed = 0;
    for (size_t i = 0; i < sizeof counts / sizeof counts[0]; i++)
        failed |= json_object_set_new(object, counts[i].name, json_integer((json_int_t)counts[i].value));
    failed |= json_object_set_new(object, "passes", passes_to_json(stats->passes, stats->pass_count));
    return unless_failed(object, failed);
}

json_t *last_frame_to_json(const myr_renderer *renderer)
{
    const myr_frame_anatomy *anatomy = myr_renderer_anatomy(renderer);
    json_t *object = frame_stats_to_json(myr_renderer_stats(renderer));
    json_t *more = json_pack("{so sI sI}", "passes", frame_passes_to_json(anatomy), "transient_bytes",
                             (json_int_t)anatomy->transient_bytes, "unshared_transient_bytes",
                             (json_int_t)anatomy->unshared_bytes);
    return unless_failed(object, json_object_update_new(object, more));
}

bool write_json(json_t *value, const char *path, myr_error *error)
{
    char *text = json_dumps(value, JSON_INDENT(2) | JSON_REAL_PRECISION(15));
    json_decref(value);
    if (!text)
        return FAIL(error, MYR_ERROR_MEMORY, "out of memory");
    size_t length = strlen(text);
    text[length++] = '\n';
    bool ok = true;
    if (path)
        ok = myr_write_file(path, text, length, error);
    else
        fwrite(text, 1, length, stdout); // main checks the stream
    free(text);
    return ok;
}
