#include "import/isolated.h"

#include "base/jobs.h"
#include "import/references.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { BASE_SECONDS = 10, SECONDS_PER_MIB = 10, FIRST_PATIENCE_SECONDS = 1, LOOK_MILLISECONDS = 100 };

typedef struct child {
    pid_t id;
    int pipe_end;
} child;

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

static rlim_t at_most(double wanted, rlim_t most)
{
    return wanted < (double)most ? (rlim_t)wanted : most;
}

// The limit that the host had stands above it, and above any later extension.
static void set_limit(int resource, double wanted)
{
    struct rlimit host;
    if (getrlimit(resource, &host) == 0)
        setrlimit(resource, &(struct rlimit){at_most(wanted, host.rlim_cur), host.rlim_cur});
}

static void extend_limit(int resource, double more)
{
    struct rlimit own;
    if (getrlimit(resource, &own) == 0)
        setrlimit(resource, &(struct rlimit){at_most((double)own.rlim_cur + more, own.rlim_max), own.rlim_max});
}

static void allow_for_file(size_t size)
{
    extend_limit(RLIMIT_CPU, SECONDS_PER_MIB * (double)size / (1 << 20));
    extend_limit(RLIMIT_AS, allowance_limit((double)size) - allowance_limit(0));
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
    sigdelset(&all, SIGXCPU);
    sigprocmask(SIG_SETMASK, &all, NULL);
    signal(SIGXCPU, SIG_DFL);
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
    set_limit(RLIMIT_CPU, BASE_SECONDS);
    set_limit(RLIMIT_AS, address_space_in_use() + allowance_limit(0));
    allow_for_file(input.file.size);
    input.others->before_reading = allow_for_file;
    input.desc = &(myr_load_desc){.threads = 1};
    bool is_read = reader(&input, result, &error) && references_check_versions(input.others, &error);
    if (!is_read && error.status == MYR_ERROR_MEMORY)
        error_set(&error, MYR_ERROR_LIMIT, "reading it takes more memory than the %.0f MiB that its size allows",
                  allowance_limit(input.others->allowance.stored) / (1 << 20));
    if (end.stream && PASS(&end, is_read) && (is_read ? pass_model(&end, result) : PASS(&end, error)))
        fflush(end.stream);
    _exit(0);
}

static bool start_child(reader_function *reader, const reader_input *input, model *result, child *started,
                        myr_error *error)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return FAIL(error, MYR_ERROR_IO, "cannot start its reader: %s", strerror(errno));
    *started = (child){fork(), ends[0]};
    if (started->id == 0)
        serve(reader, *input, result, ends[1]);
    if (started->id < 0) {
        error_set(error, MYR_ERROR_MEMORY, "cannot start its reader: %s", strerror(errno));
        close(ends[0]);
    }
    close(ends[1]);
    return started->id > 0;
}

// Waits for the child to answer or end. True if instead it goes `patience` seconds without using the processor.
static bool stalls(child worker, double patience)
{
    clockid_t its_clock;
    if (clock_getcpuclockid(worker.id, &its_clock) != 0)
        return false;
    struct timespec used = {0}, now_used;
    for (double since = clock_seconds(); clock_seconds() - since < patience;) {
        if (poll(&(struct pollfd){worker.pipe_end, POLLIN}, 1, LOOK_MILLISECONDS) > 0 ||
            clock_gettime(its_clock, &now_used) != 0)
            return false;
        if (now_used.tv_sec != used.tv_sec || now_used.tv_nsec != used.tv_nsec)
            since = clock_seconds();
        used = now_used;
    }
    return true;
}

// A host that reaps every child leaves no status, and so a vaguer message.
static int reap(child worker)
{
    int status = 0;
    while (waitpid(worker.id, &status, 0) < 0 && errno == EINTR) {
    }
    return status;
}

// True if the child answered, even with an error.
static bool receive(int pipe_end, model *result, bool *is_read, myr_error *error)
{
    channel end = {fdopen(pipe_end, "r"), false, error};
    if (!end.stream) {
        close(pipe_end);
        return FAIL(error, MYR_ERROR_MEMORY, "out of memory");
    }
    bool answered =
        pass_bytes(&end, is_read, sizeof *is_read) && (*is_read ? pass_model(&end, result) : PASS(&end, *error));
    fclose(end.stream);
    return answered;
}

bool read_isolated(reader_function *reader, const reader_input *input, model *result, myr_error *error)
{
    // A lock that another thread holds at the fork, as while it loads a driver, stays held in the child. So a child
    // that stalls is replaced, each time with more patience in case it was only waiting for a slow disk.
    child worker;
    for (uint64_t patience = FIRST_PATIENCE_SECONDS;; patience *= 2) {
        if (!start_child(reader, input, result, &worker, error))
            return false;
        if (!stalls(worker, (double)patience))
            break;
        kill(worker.id, SIGKILL);
        close(worker.pipe_end);
        reap(worker);
    }
    bool is_read = false, answered = receive(worker.pipe_end, result, &is_read, error);
    int status = reap(worker);
    if (answered || error->status == MYR_ERROR_MEMORY || !WIFSIGNALED(status))
        return answered && is_read;
    if (WTERMSIG(status) == SIGKILL || WTERMSIG(status) == SIGXCPU)
        return FAIL(error, MYR_ERROR_LIMIT, "its reader ran out of memory, or of the time that its size allows");
    return FAIL(error, MYR_ERROR_FORMAT, "its reader crashed: it is damaged, nested too deeply, or contains itself");
}
