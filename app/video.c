// ffmpeg never sees the output's name: it writes to a nameless file, which is copied into place once it is whole.
#include "video.h"

#include "console.h"
#include "outputs.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MAX_ARGUMENTS = 48, MAX_FORMAT_ARGUMENTS = 28 };

// A GIF counts time in hundredths of a second, and players hold a frame of less than two for ten.
#define MAX_GIF_FPS 50.0

// Players want 4:2:0, which needs even sides, and they guess the colours unless these are tagged.
#define YUV                                                                                                            \
    "-vf", "pad=ceil(iw/2)*2:ceil(ih/2)*2,scale=out_color_matrix=bt709:out_range=tv,format=yuv420p", "-colorspace",    \
        "bt709", "-color_primaries", "bt709", "-color_trc", "iec61966-2-1", "-color_range", "tv"
#define H264 YUV, "-c:v", "libx264", "-crf", "17"

typedef struct video_format {
    const char *extension;
    const char *arguments[MAX_FORMAT_ARGUMENTS];
} video_format;

static const video_format formats[] = {
    {".mp4", {H264, "-movflags", "+faststart", "-f", "mp4"}},
    {".mov", {H264, "-movflags", "+faststart", "-f", "mov"}},
    {".mkv", {H264, "-f", "matroska"}},
    {".avi", {H264, "-bf", "0", "-f", "avi"}},
    {".webm", {YUV, "-c:v", "libvpx-vp9", "-crf", "24", "-b:v", "0", "-row-mt", "1", "-cpu-used", "4", "-f", "webm"}},
    {".gif", {"-vf", "split[a][b];[a]palettegen[colours];[b][colours]paletteuse", "-f", "gif"}},
};

static const video_format *format_of(const char *path)
{
    for (size_t i = 0; i < sizeof formats / sizeof formats[0]; i++)
        if (has_extension(path, formats[i].extension))
            return &formats[i];
    return NULL;
}

bool is_video(const char *path)
{
    return format_of(path) != NULL;
}

const char *video_encoder(void)
{
    // An array, which shares no bytes with other strings, since conda rewrites it when it installs a package.
    static const char found[] = MYRIAD_FFMPEG;
    const char *chosen = getenv("MYRIAD_FFMPEG");
    return chosen ? chosen : found;
}

// Returns an error number, or 0.
static int start_encoder(video_writer *video, int input, uint32_t width, uint32_t height, double fps)
{
    char size[32], rate[32];
    snprintf(size, sizeof size, "%ux%u", width, height);
    snprintf(rate, sizeof rate, "%.9g", has_extension(video->path, ".gif") ? fmin(fps, MAX_GIF_FPS) : fps);
    const char *arguments[MAX_ARGUMENTS] = {video_encoder(), "-v", "error", "-y",         "-f", "rawvideo", "-pix_fmt",
                                            "rgba",          "-s", size,    "-framerate", rate, "-i",       "pipe:0"};
    size_t count = 0;
    while (arguments[count])
        count++;
    for (const char *const *argument = format_of(video->path)->arguments; *argument; argument++)
        arguments[count++] = *argument;
    // As a file, not a pipe, so that it can go back and write the index.
    arguments[count] = "file:/proc/self/fd/1";

    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, video->encoded, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, video->log, STDERR_FILENO);
    int failure = posix_spawnp(&video->encoder, arguments[0], &actions, NULL, (char *const *)arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    if (failure)
        video->encoder = 0;
    return failure;
}

static const char *temporary_folder(void)
{
    const char *chosen = getenv("TMPDIR");
    return chosen && chosen[0] ? chosen : "/tmp";
}

static int open_nameless_file(void)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/myriad-XXXXXX", temporary_folder());
    int descriptor = mkostemp(path, O_CLOEXEC);
    if (descriptor >= 0)
        unlink(path);
    return descriptor;
}

bool video_open(video_writer *video, const char *path, uint32_t width, uint32_t height, double fps, myr_error *error)
{
    int encoded = open_nameless_file();
    if (encoded < 0)
        return FAIL(error, MYR_ERROR_IO, "%s: cannot write in the temporary folder %s: %s", path, temporary_folder(),
                    strerror(errno));
    // The log is in memory, so that it can tell of a full folder.
    *video = (video_writer){.path = path, .encoded = encoded, .log = memfd_create("log", MFD_CLOEXEC)};
    // Unlike a pipe, a socket can be written without a signal if the reader has gone.
    int ends[2] = {-1, -1};
    bool ready = video->log >= 0 && socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) == 0;
    int failure = ready ? start_encoder(video, ends[1], width, height, fps) : errno;
    video->frames = ends[0];
    if (ready)
        close(ends[1]);
    if (!failure)
        return true;
    video_discard(video);
    if (ready && failure == ENOENT)
        return FAIL(error, MYR_ERROR_UNSUPPORTED,
                    "%s: video needs ffmpeg, and there is none at %s; name one in MYRIAD_FFMPEG", path,
                    video_encoder());
    return FAIL(error, MYR_ERROR_IO, "%s: cannot start ffmpeg: %s", path, strerror(failure));
}

// Ends the input and waits. Returns waitpid's status.
static int wait_for_encoder(video_writer *video)
{
    int status = -1;
    shutdown(video->frames, SHUT_WR);
    while (video->encoder && waitpid(video->encoder, &status, 0) < 0 && errno == EINTR)
        continue;
    video->encoder = 0;
    return status;
}

// The reason that the temporary file could not grow, or 0. Some versions of ffmpeg log it and still exit with 0.
static int lack_of_room(const char *log, int status)
{
    static const int causes[] = {ENOSPC, EDQUOT, EFBIG};
    for (size_t i = 0; i < sizeof causes / sizeof causes[0]; i++)
        if (strstr(log, strerror(causes[i])))
            return causes[i];
    return WIFSIGNALED(status) && WTERMSIG(status) == SIGXFSZ ? EFBIG : 0;
}

// Waits for the encoder, which has failed anyhow unless it took every frame.
static bool finish_encoding(video_writer *video, bool took_all, myr_error *error)
{
    int status = wait_for_encoder(video);
    char log[4096] = "";
    bool has_log = pread(video->log, log, sizeof log - 1, 0) > 0;
    int cause = lack_of_room(log, status);
    if (cause)
        return FAIL(error, MYR_ERROR_IO, "%s: ffmpeg cannot write in the temporary folder %s: %s", video->path,
                    temporary_folder(), strerror(cause));
    if (status == 0 && took_all)
        return true;
    if (has_log)
        return FAIL(error, MYR_ERROR_IO, "%s: ffmpeg failed: %.*s", video->path, (int)strcspn(log, "\n"), log);
    return FAIL(error, MYR_ERROR_IO, "%s: ffmpeg stopped: %s", video->path,
                WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : "it gave no reason");
}

bool video_add(video_writer *video, const myr_image *picture, myr_error *error)
{
    for (size_t done = 0, size = (size_t)picture->width * picture->height * 4; done < size;) {
        ssize_t sent = send(video->frames, picture->pixels + done, size - done, MSG_NOSIGNAL);
        if (sent < 0 && errno != EINTR)
            return finish_encoding(video, false, error);
        done += sent > 0 ? sent : 0;
    }
    return true;
}

static bool copy_into_place(const video_writer *video, myr_error *error)
{
    off_t size = lseek(video->encoded, 0, SEEK_END);
    void *data = size > 0 ? mmap(NULL, size, PROT_READ, MAP_PRIVATE, video->encoded, 0) : MAP_FAILED;
    if (data == MAP_FAILED)
        return FAIL(error, MYR_ERROR_IO, "%s: ffmpeg wrote nothing that can be read", video->path);
    bool ok = myr_write_file(video->path, data, size, error);
    munmap(data, size);
    return ok;
}

bool video_commit(video_writer *video, myr_error *error)
{
    bool ok = finish_encoding(video, true, error) && copy_into_place(video, error);
    video_discard(video);
    return ok;
}

void video_discard(video_writer *video)
{
    if (!video->path)
        return;
    if (video->encoder) {
        kill(video->encoder, SIGKILL);
        wait_for_encoder(video);
    }
    if (video->frames >= 0)
        close(video->frames);
    if (video->log >= 0)
        close(video->log);
    close(video->encoded);
    *video = (video_writer){0};
}
