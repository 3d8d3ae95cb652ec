// Video files, encoded by ffmpeg as a child process.
#pragma once

#include "myriad/image.h"

#include <sys/types.h>

// By the extension of `path`.
bool is_video(const char *path);
// The path or name of the ffmpeg that would be run.
const char *video_encoder(void);

// Zero is a writer that is not open.
typedef struct video_writer {
    const char *path;
    pid_t encoder;
    int frames;       // the socket that it reads from
    int encoded, log; // nameless files that it writes
} video_writer;

// After a successful open, call exactly one of commit and discard. `path` must outlive the writer.
bool video_open(video_writer *video, const char *path, uint32_t width, uint32_t height, double fps, myr_error *error);
// The picture has the size that the video was opened with.
bool video_add(video_writer *video, const myr_image *picture, myr_error *error);
// Only now does the file appear.
bool video_commit(video_writer *video, myr_error *error);
// Does nothing if the writer is not open.
void video_discard(video_writer *video);
