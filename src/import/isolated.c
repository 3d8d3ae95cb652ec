#include "import/isolated.h"

#include "import/references.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { BASE_SECONDS = 10, SECONDS_PER_MIB = 10 };

// One end of the pipe. The same code sends a model and receives it.
typedef struct channel {
    FILE *stream;
    bool sends;
    myr_error *error;
} channel;

static bool pass_bytes(const channel *end, void *data, size_t size)
{
    for (size_t done = 0; done < size;) {
        char *rest = (char *)data + done;
        clearerr(end->stream);
        // NOLINTNEXTLINE(clang-analyzer-unix.Stream): a pipe has no position to lose
        done += end->sends ? fwrite(rest, 1, size - done, end->stream) : fread(rest, 1, size - done, end->stream);
        // One of the host's signals may cut a wait short.
        if (done < size && (feof(end->stream) || errno != EINTR))
            return FAIL(end->error, MYR_ERROR_FORMAT, "its reader stopped early");
    }
    return true;
}

#define PASS(end, value) pass_bytes(end, &(value), sizeof(value))

// `field` is the address of a pointer, which may be NULL.
static bool pass_block(const channel *end, void *field, size_t size)
{
    void *data;
    memcpy((void *)&data, field, sizeof data);
    bool exists = data != NULL;
    if (!PASS(end, exists) || (exists && !end->sends && !(data = allocate_big(size, 1, end->error))))
        return false;
    memcpy(field, (const void *)&data, sizeof data);
    return !exists || pass_bytes(end, data, size);
}

static bool pass_text(const channel *end, char **text)
{
    size_t size = *text ? strlen(*text) + 1 : 0;
    return PASS(end, size) && pass_block(end, (void *)text, size);
}

// Gives the receiver's array as many items as the sender's, all zero.
static bool pass_count(const channel *end, void *field, size_t *count, size_t *capacity, size_t item_size)
{
    size_t sent = *count;
    if (!PASS(end, sent) || end->sends)
        return end->sends;
    void *items = allocate(sent, item_size, end->error);
    memcpy(field, (const void *)&items, sizeof items);
    *count = *capacity = items ? sent : 0;
    return items != NULL;
}

#define PASS_COUNT(end, array)                                                                                         \
    pass_count(end, (void *)&(array).items, &(array).count, &(array).capacity, sizeof *(array).items)
#define PASS_ARRAY(end, array)                                                                                         \
    (PASS_COUNT(end, array) && pass_bytes(end, (array).items, (array).count * sizeof *(array).items))

static bool pass_texts(const channel *end, text_list *texts)
{
    bool ok = PASS_COUNT(end, *texts);
    for (size_t i = 0; ok && i < texts->count; i++)
        ok = pass_text(end, &texts->items[i]);
    return ok;
}

static bool pass_mesh(const channel *end, mesh *shape)
{
    vertex_array arrays[VERTEX_ARRAY_COUNT];
    mesh_vertex_arrays(shape, arrays);
    bool ok = PASS(end, shape->origin) && PASS(end, shape->kind) && PASS(end, shape->material) &&
              PASS(end, shape->vertex_count) && PASS(end, shape->triangle_count) && PASS(end, shape->line_count) &&
              pass_block(end, (void *)&shape->indices, mesh_corner_count(shape) * sizeof *shape->indices);
    for (int i = 0; ok && i < VERTEX_ARRAY_COUNT; i++)
        ok = pass_block(end, arrays[i].pointer, (size_t)shape->vertex_count * arrays[i].size);
    return ok;
}

static bool pass_model(const channel *end, model *whole)
{
    bool ok = PASS_ARRAY(end, whole->placements) && PASS_ARRAY(end, whole->materials) &&
              pass_texts(end, &whole->material_names) && pass_texts(end, &whole->dependencies) &&
              pass_texts(end, &whole->warnings) && PASS_COUNT(end, whole->meshes) && PASS_COUNT(end, whole->images);
    for (size_t i = 0; ok && i < whole->meshes.count; i++)
        ok = pass_mesh(end, &whole->meshes.items[i]);
    for (size_t i = 0; ok && i < whole->images.count; i++) {
        model_image *image = &whole->images.items[i];
        ok = PASS(end, image->size) && pass_block(end, (void *)&image->data, image->size) &&
             pass_text(end, &image->path);
    }
    return ok;
}

// A lower limit that the process already has stands.
static rlim_t limit_within(int resource, double wanted)
{
    struct rlimit present = {RLIM_INFINITY, RLIM_INFINITY};
    getrlimit(resource, &present);
    return (rlim_t)MIN(wanted, (double)present.rlim_cur);
}

static void set_limit(int resource, double wanted)
{
    rlim_t limit = limit_within(resource, wanted);
    setrlimit(resource, &(struct rlimit){limit, limit});
}

static double seconds_for(const reader_input *input)
{
    return BASE_SECONDS + SECONDS_PER_MIB * (double)input->file.size / (1 << 20);
}

static double address_space_in_use(void)
{
    char pages[32] = {0};
    int descriptor = open("/proc/self/statm", O_RDONLY | O_CLOEXEC);
    bool is_known = descriptor >= 0 && read(descriptor, pages, sizeof pages - 1) > 0;
    if (descriptor >= 0)
        close(descriptor);
    return is_known ? (double)strtoull(pages, NULL, 10) * getpagesize() : INFINITY;
}

// The child runs none of the host's handlers, holds none of its files, and does not outlive it.
static FILE *leave_host(int pipe_end)
{
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, NULL);
    signal(SIGABRT, SIG_DFL);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (dup2(pipe_end, STDIN_FILENO) < 0)
        return NULL;
    closefrom(STDIN_FILENO + 1);
    return fdopen(STDIN_FILENO, "w");
}

static _Noreturn void serve(reader_function *reader, reader_input input, model *result, int pipe_end)
{
    myr_error error = {0};
    channel end = {leave_host(pipe_end), true, &error};
    set_limit(RLIMIT_CORE, 0);
    set_limit(RLIMIT_CPU, seconds_for(&input));
    set_limit(RLIMIT_AS, address_space_in_use() + allowance_limit((double)input.file.size));
    input.desc = &(myr_load_desc){.threads = 1};
    bool is_read = reader(&input, result, &error) && references_check_versions(input.others, &error);
    if (end.stream && PASS(&end, is_read) && (is_read ? pass_model(&end, result) : PASS(&end, error)))
        fflush(end.stream);
    _exit(0);
}

// True if the child answered, even with an error.
static bool receive(int pipe_end, const reader_input *input, model *result, bool *is_read, myr_error *error)
{
    channel end = {fdopen(pipe_end, "r"), false, error};
    if (!end.stream) {
        close(pipe_end);
        return FAIL(error, MYR_ERROR_MEMORY, "out of memory");
    }
    bool answered =
        pass_bytes(&end, is_read, sizeof *is_read) && (*is_read ? pass_model(&end, result) : PASS(&end, *error));
    fclose(end.stream);
    if (answered && !*is_read && error->status == MYR_ERROR_MEMORY)
        error_set(error, MYR_ERROR_LIMIT, "reading it takes more memory than the %.0f MiB that its size allows",
                  allowance_limit((double)input->file.size) / (1 << 20));
    return answered;
}

bool read_isolated(reader_function *reader, const reader_input *input, model *result, myr_error *error)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return FAIL(error, MYR_ERROR_IO, "cannot start its reader: %s", strerror(errno));
    pid_t child = fork();
    if (child == 0)
        serve(reader, *input, result, ends[1]);
    if (child < 0)
        error_set(error, MYR_ERROR_MEMORY, "cannot start its reader: %s", strerror(errno));
    close(ends[1]);
    if (child < 0) {
        close(ends[0]);
        return false;
    }
    bool is_read = false, answered = receive(ends[0], input, result, &is_read, error);
    // A host that reaps every child leaves no status here, and so a vaguer message.
    int status = 0;
    while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
    }
    if (answered || error->status == MYR_ERROR_MEMORY || !WIFSIGNALED(status))
        return answered && is_read;
    if (WTERMSIG(status) == SIGKILL)
        return FAIL(error, MYR_ERROR_LIMIT, "its reader ran out of memory, or of the %d seconds that its size allows",
                    (int)limit_within(RLIMIT_CPU, seconds_for(input)));
    return FAIL(error, MYR_ERROR_FORMAT, "its reader crashed: it is damaged, nested too deeply, or contains itself");
}
