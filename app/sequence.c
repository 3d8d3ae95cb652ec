#include "sequence.h"

#include "json_output.h"
#include "stop.h"

#include <math.h>
#include <stdlib.h>
#include <sys/stat.h>

#define SEQUENCE(field) .offset = offsetof(sequence, field)

const option sequence_options[] = {
    {"--output", "OUT", "A .png or .jpg, with #### for the frame number; or .mp4, .mov, .mkv, .avi, .webm, .gif",
     parse_text, SEQUENCE(output), .alias = "-o"},
    {"--frames", "LIST", "N, A-B, A-BxSTEP or a comma list (default: all that there are)", parse_frames,
     SEQUENCE(frames)},
    {"--fps", "N", "Frames a second (default 60)", parse_number, SEQUENCE(fps), .min = 0.001, .max = 10000},
    {"--skip-existing", NULL, "Keep the files that are there, to resume a sequence", parse_switch,
     SEQUENCE(skip_existing)},
    {"--stats", "FILE.json", "Write per-pass GPU times, counts and memory", parse_text, SEQUENCE(stats_path)},
    {0},
};

bool sequence_is_moving(const sequence *out)
{
    return out->output && (is_numbered(out->output) || is_video(out->output));
}

int sequence_check_usage(const sequence *out, const char *command)
{
    if (!myr_image_can_write(out->output) && !is_video(out->output) &&
        !(out->takes_exr && has_extension(out->output, ".exr")))
        return usage_error(command,
                           "%s: the output's name must end in .png%s or .jpg, or for a video in .mp4 or the like",
                           out->output, out->takes_exr ? ", .exr" : "");
    if (is_video(out->output) && is_numbered(out->output))
        return usage_error(command, "%s: a video is one file, so its name takes no ####", out->output);
    if (out->frames.rest && !sequence_is_moving(out) && count_frames(out->frames) > 1)
        return usage_error(command, "%s: several frames need #### in the name, for their numbers", out->output);
    return EXIT_SUCCESS;
}

void sequence_default_frames(sequence *out, double count)
{
    if (!out->frames.rest)
        out->frames = first_frames(sequence_is_moving(out) ? (uint32_t)fmin(fmax(count, 1), MAX_FRAME_NUMBER) : 1);
}

// A machine that loses power may leave its last files empty.
bool sequence_keeps(const sequence *out, uint32_t frame)
{
    if (!out->skip_existing)
        return false;
    char path[PATH_MAX];
    frame_path(path, out->output, frame);
    struct stat status;
    return stat(path, &status) == 0 && status.st_size > 0;
}

bool sequence_next(const sequence *out, frame_list *frames, uint32_t *frame)
{
    // Another worker's video must not cut short the one that is under way.
    while (out->output && next_frame(frames, frame))
        if (out->video.path || !sequence_keeps(out, *frame))
            return true;
    return false;
}

uint64_t sequence_count(const sequence *out)
{
    uint64_t count = 0;
    uint32_t frame;
    for (frame_list frames = out->frames; sequence_next(out, &frames, &frame);)
        count++;
    return count;
}

static bool start_video(sequence *out, const uint32_t size[2], myr_error *error)
{
    stop_defer();
    bool started = video_open(&out->video, out->output, size[0], size[1], out->fps, error);
    stop_also(out->video.encoder);
    stop_allow();
    return started;
}

bool sequence_open(sequence *out, const char *input, const uint32_t size[2], myr_error *error)
{
    out->frame_stats = json_array();
    if (out->output)
        writers_open(&out->writers, size, has_extension(out->output, ".exr") ? MYR_PIXELS_LINEAR : MYR_PIXELS_SRGB,
                     is_video(out->output) ? &out->video : NULL);
    if (out->stats_path && !check_output(out->stats_path, input, error))
        return false;
    return !out->output || (check_output(out->output, input, error) &&
                            (!is_video(out->output) || sequence_keeps(out, 0) || start_video(out, size, error)));
}

myr_readback *sequence_next_readback(sequence *out, myr_device *device, myr_error *error)
{
    return writers_lend(&out->writers, device, error);
}

void sequence_add_readback(sequence *out, uint32_t frame)
{
    char path[PATH_MAX];
    frame_path(path, out->output, frame);
    writers_start(&out->writers, (myr_image){0}, path);
}

bool sequence_add_picture(sequence *out, uint32_t frame, myr_image picture, myr_error *error)
{
    if (!writers_make_room(&out->writers, error)) {
        myr_image_free(&picture);
        return false;
    }
    char path[PATH_MAX];
    frame_path(path, out->output, frame);
    writers_start(&out->writers, picture, path);
    return true;
}

bool sequence_add_stats(sequence *out, uint32_t frame, json_t *stats, myr_error *error)
{
    int failed = json_object_set_new(stats, "frame", json_integer(frame));
    failed |= json_array_append_new(out->frame_stats, stats);
    return !failed || FAIL(error, MYR_ERROR_MEMORY, "out of memory");
}

// The last frame's figures, and for a sequence every frame's under "frames".
static bool write_stats(const sequence *out, const myr_device *device, myr_error *error)
{
    json_t *stats = json_pack("{ss?}", "device", device ? myr_device_get_info(device)->name : NULL);
    json_object_update(stats, json_array_get(out->frame_stats, json_array_size(out->frame_stats) - 1));
    if (out->graph)
        json_object_set(stats, "graph", out->graph);
    if (sequence_is_moving(out))
        json_object_set(stats, "frames", out->frame_stats);
    return write_json(stats, out->stats_path, error);
}

bool sequence_close(sequence *out, bool ok, const myr_device *device, myr_error *error)
{
    ok = writers_close(&out->writers, error) && ok;
    ok = ok && (!out->video.path || video_commit(&out->video, error)) &&
         (!out->stats_path || write_stats(out, device, error));
    video_discard(&out->video);
    json_decref(out->frame_stats);
    json_decref(out->graph);
    return ok;
}
