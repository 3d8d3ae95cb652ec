#include "support/desktop.h"

#include "support/program.h"
#include "support/test.h"

#include <arpa/inet.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { PATIENCE_MILLISECONDS = 400000, LOOKS = 1200, LOOK_MILLISECONDS = 100, MOST_ARGUMENTS = 32 };

// The child dies with the test. `output` gets a pipe from its standard output, and `errors` names a file for the rest.
static pid_t start(const char *program, const char *const *arguments, int *output, const char *errors)
{
    int ends[2];
    FILE *log = fopen(errors, "we");
    assert_non_null(log);
    assert_int_equal(pipe2(ends, O_CLOEXEC), 0);
    pid_t child = fork();
    if (child == 0) {
        prctl(PR_SET_PDEATHSIG, SIGTERM);
        dup2(ends[1], STDOUT_FILENO);
        dup2(fileno(log), STDERR_FILENO);
        execvp(program, (char *const *)arguments);
        _exit(127);
    }
    assert_true(child > 0);
    fclose(log);
    close(ends[1]);
    *output = ends[0];
    return child;
}

// False at the end of the input, or when patience runs out.
static bool read_line(int input, char *line, size_t size)
{
    size_t length = 0;
    char next = 0;
    while (poll(&(struct pollfd){input, POLLIN}, 1, PATIENCE_MILLISECONDS) == 1 && read(input, &next, 1) == 1 &&
           next != '\n')
        if (length + 1 < size)
            line[length++] = next;
    line[length] = '\0';
    return next == '\n';
}

static void end_child(pid_t *child, int signal_number)
{
    if (*child > 0) {
        kill(*child, signal_number);
        waitpid(*child, NULL, 0);
    }
    *child = 0;
}

int desktop_setup(void **state)
{
    desktop *desk = *state = calloc(1, sizeof *desk);
    if (!desk || chdir(scratch_path("")) != 0)
        return -1;
    unsetenv("DISPLAY");
    int output;
    char display[16] = ":";
    desk->server = start("Xvfb",
                         (const char *const[]){"Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-noreset", "-nocursor",
                                               "-screen", "0", "800x600x24", "-fbdir", ".", NULL},
                         &output, "server.log");
    if (read_line(output, display + 1, sizeof display - 1))
        setenv("DISPLAY", display, true);
    else
        end_child(&desk->server, SIGTERM);
    close(output);
    return 0;
}

static void end_program(desktop *desk)
{
    if (desk->program)
        close(desk->log);
    end_child(&desk->program, SIGKILL);
}

int desktop_teardown(void **state)
{
    desktop *desk = *state;
    end_program(desk);
    end_child(&desk->server, SIGTERM);
    free(desk);
    return 0;
}

void desktop_open(desktop *desk, const char *const *arguments)
{
    if (!desk->server && getenv("CI"))
        fail_msg("Xvfb did not start");
    if (!desk->server) {
        print_message("Xvfb is not installed, so the window is not tested\n");
        skip();
    }
    // Other drivers cannot draw on Xvfb.
    const char *all[MOST_ARGUMENTS] = {arguments[0], arguments[1], "--device", "cpu"};
    for (int i = 2; arguments[i] && i + 3 < MOST_ARGUMENTS; i++)
        all[i + 2] = arguments[i];
    end_program(desk);
    XDOTOOL("mousemove", "50", "50");
    desk->scene_frames = 0;
    desk->program = start(MYRIAD_PROGRAM, all, &desk->log, "window.log");
}

static void fail_with_errors(const char *expected)
{
    char errors[4096];
    read_text("window.log", errors, sizeof errors);
    fail_msg("wanted \"%s\" from the program, which said: %s", expected, errors);
}

void desktop_quit(desktop *desk, int expected_code)
{
    int status;
    XDOTOOL("key", "ctrl+q");
    while (read_line(desk->log, desk->line, sizeof desk->line))
        continue;
    kill(desk->program, SIGKILL); // if patience ran out
    assert_int_equal(waitpid(desk->program, &status, 0), desk->program);
    close(desk->log);
    desk->program = 0;
    if (!WIFEXITED(status) || WEXITSTATUS(status) != expected_code)
        fail_with_errors("an exit");
}

void run_xdotool(const char *const *arguments)
{
    int output, status;
    pid_t child = start(arguments[0], arguments, &output, "xdotool.log");
    assert_int_equal(waitpid(child, &status, 0), child);
    close(output);
    assert_int_equal(status, 0);
}

const char *desktop_await(desktop *desk, const char *start)
{
    do {
        if (!read_line(desk->log, desk->line, sizeof desk->line))
            fail_with_errors(start);
        desk->scene_frames += strncmp(desk->line, "frame ", 6) == 0;
    } while (strncmp(desk->line, start, strlen(start)) != 0);
    return desk->line + strlen(start);
}

bool desktop_has_news(desktop *desk)
{
    return poll(&(struct pollfd){desk->log, POLLIN}, 1, 0) == 1;
}

// The server keeps its screen in this file, in the XWD format.
myr_image desktop_capture(uint32_t width, uint32_t height)
{
    enum { HEADER_BYTES = 0, ROW_BYTES = 12, COLOR_COUNT = 19, HEADER_WORDS = 25, COLOR_BYTES = 12 };
    myr_error error;
    bytes file;
    uint32_t header[HEADER_WORDS];
    assert_ok(file_map("Xvfb_screen0", &file, &error));
    memcpy(header, file.data, sizeof header);
    const uint8_t *rows = file.data + ntohl(header[HEADER_BYTES]) + (size_t)COLOR_BYTES * ntohl(header[COLOR_COUNT]);
    myr_image screen = {width, height, malloc((size_t)width * height * 4)};
    assert_non_null(screen.pixels);
    for (size_t i = 0; i < (size_t)width * height; i++) {
        const uint8_t *from = rows + i / width * ntohl(header[ROW_BYTES]) + i % width * 4;
        memcpy(screen.pixels + 4 * i, (uint8_t[]){from[2], from[1], from[0], 255}, 4);
    }
    file_unmap(&file);
    return screen;
}

void desktop_await_screen(uint32_t width, uint32_t height, bool (*is_right)(const myr_image *screen, const void *user),
                          const void *user)
{
    for (int look = 0; look < LOOKS; look++) {
        myr_image screen = desktop_capture(width, height);
        bool found = is_right(&screen, user);
        myr_image_free(&screen);
        if (found)
            return;
        poll(NULL, 0, LOOK_MILLISECONDS);
    }
    fail_with_errors("another picture");
}

double mean_difference(const myr_image *a, const myr_image *b)
{
    assert_true(a->width == b->width && a->height == b->height);
    double sum = 0;
    for (size_t i = 0; i < (size_t)a->width * a->height * 4; i++)
        sum += i % 4 < 3 ? abs(a->pixels[i] - b->pixels[i]) : 0;
    return sum / (3.0 * a->width * a->height);
}

typedef struct likeness {
    myr_image picture;
    double tolerance;
} likeness;

static bool is_alike(const myr_image *screen, const void *user)
{
    const likeness *wanted = user;
    return mean_difference(screen, &wanted->picture) <= wanted->tolerance;
}

void desktop_await_picture(const char *path, double tolerance)
{
    myr_error error;
    likeness wanted = {.tolerance = tolerance};
    assert_ok(myr_image_read(path, &wanted.picture, &error));
    desktop_await_screen(wanted.picture.width, wanted.picture.height, is_alike, &wanted);
    myr_image_free(&wanted.picture);
}
