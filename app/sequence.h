// What a command draws to: a picture, numbered pictures or a video, and the figures of each frame.
#pragma once

#include "frames.h"
#include "myriad/device.h"
#include "outputs.h"
#include "writers.h"

#include <jansson.h>

typedef struct sequence {
    const char *output, *stats_path;
    frame_list frames; // `rest` is NULL until they are known
    double fps;
    bool skip_existing;
    bool takes_exr;

    writer_pool writers;
    video_writer video;
    json_t *frame_stats;
    json_t *graph; // of the last frame, or NULL
} sequence;

#define DEFAULT_SEQUENCE {.fps = 60}

extern const option sequence_options[];

// Whether the output can take more than one frame. There may be no output.
bool sequence_is_moving(const sequence *out);

// Reports an output that does not suit the other options, and returns an exit code.
int sequence_check_usage(const sequence *out, const char *command);

// Unless the user chose the frames: `count` of them, or one for a still.
void sequence_default_frames(sequence *out, double count);

// Whether --skip-existing leaves the frame's file as it is.
bool sequence_keeps(const sequence *out, uint32_t frame);

// Moves to the next frame that has to be drawn.
bool sequence_next(const sequence *out, frame_list *frames, uint32_t *frame);
uint64_t sequence_count(const sequence *out);

// Finds before the long work what would stop it, such as a missing ffmpeg. `input` may be NULL. Afterwards, call
// sequence_close even on failure.
bool sequence_open(sequence *out, const char *input, const uint32_t size[2], myr_error *error);

// Lends the readback that the next frame is drawn into, for sequence_add_readback to write.
myr_readback *sequence_next_readback(sequence *out, myr_device *device, myr_error *error);
void sequence_add_readback(sequence *out, uint32_t frame);

// Each takes over its picture or figures, also on failure.
bool sequence_add_picture(sequence *out, uint32_t frame, myr_image picture, myr_error *error);
bool sequence_add_stats(sequence *out, uint32_t frame, json_t *stats, myr_error *error);

// Finishes the files if `ok`, and says whether all went well. `device` may be NULL.
bool sequence_close(sequence *out, bool ok, const myr_device *device, myr_error *error);
