#include "explain.h"

#include "console.h"
#include "explain_graph.h"
#include "html.h"
#include "outputs.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { MAIN_PICTURE_SIDE = 1600, VIEW_SIDE = 960 };

static const char style[] =
    "body{margin:0;background:#101217;color:#d9dce3;font:15px/1.5 system-ui,sans-serif}"
    "main{max-width:1280px;margin:auto;padding:40px 24px}"
    "h1{margin:0;font-size:32px;overflow-wrap:anywhere}h2{margin:48px 0 4px;font-size:21px}"
    "p{margin:0 0 16px;color:#8f96a6}img{display:block;max-width:100%;margin:auto;border-radius:8px}"
    "dl{display:grid;grid-template-columns:repeat(auto-fit,minmax(140px,1fr));gap:10px;margin:16px 0}"
    "dl div,.graph,table{background:#181b22;border-radius:8px}dl div{padding:10px 14px}"
    "dt{color:#8f96a6;font-size:13px}dd{margin:0;font-size:20px;font-weight:600}"
    ".stages{display:flex;height:28px;border-radius:8px;overflow:hidden}"
    ".stages span{width:var(--share);background:currentColor;font-size:0;box-shadow:inset -1px 0 #101217}"
    ".legend{display:flex;flex-wrap:wrap;gap:2px 22px;margin-top:10px;font-size:14px}"
    ".legend b{font-weight:600}.legend i{color:#8f96a6;font-style:normal}"
    ".graph{overflow-x:auto;padding:12px}svg{display:block;margin:auto;font-size:11px}text{fill:currentColor}"
    ".transient{color:#8f96a6}.kept{color:#e3bd74}path{stroke:currentColor}"
    ".guide{opacity:.1}.life{stroke-width:3;opacity:.45}"
    ".pass rect{fill:currentColor;opacity:.06}.pass:hover rect{opacity:.2}"
    ".stage{font-weight:700}.name{fill:#d9dce3;text-anchor:end;font-size:12px}"
    "circle{stroke:currentColor;stroke-width:1.5}.reads{fill:#181b22}.writes{fill:currentColor}"
    ".tables{display:grid;grid-template-columns:repeat(auto-fit,minmax(min(480px,100%),1fr));gap:16px;"
    "align-items:start}table{padding:8px 14px;border-spacing:0;font-size:13px;font-variant-numeric:tabular-nums}"
    "td,th{padding:1px 6px;text-align:right;white-space:nowrap}th{color:#8f96a6;font-weight:400}"
    "td:not(.bar){color:#d9dce3}td:first-child,th:first-child{text-align:left}"
    ".bar{width:45%}.bar span{display:block;min-width:1px;height:9px;border-radius:2px;background:currentColor}"
    ".views{display:grid;grid-template-columns:repeat(auto-fill,minmax(min(380px,100%),1fr));gap:16px}"
    "figure{margin:0;cursor:zoom-in;outline:0}figure:focus{grid-column:1/-1;cursor:default}"
    "figcaption{margin-top:4px;text-align:center;font:13px ui-monospace,monospace;color:#8f96a6}"
    ".views+p{margin-top:16px}";

static void page_path(char path[PATH_MAX], const char *folder)
{
    snprintf(path, PATH_MAX, "%s/index.html", folder);
}

bool explain_prepare(const char *folder, const char *input, myr_error *error)
{
    char path[PATH_MAX];
    page_path(path, folder);
    if (mkdir(folder, 0777) != 0 && errno != EEXIST)
        return FAIL(error, MYR_ERROR_IO, "%s: cannot make the folder: %s", folder, strerror(errno));
    struct stat existing;
    if (stat(folder, &existing) == 0 && !S_ISDIR(existing.st_mode))
        return FAIL(error, MYR_ERROR_IO, "%s: --explain needs a folder, and this is a file", folder);
    return check_output(path, input, error);
}

static void put_heading(FILE *page, const char *input, const myr_device *device, const myr_frame_desc *frame,
                        const myr_frame_stats *stats)
{
    const char *name = basename(input);
    fprintf(page,
            "<!doctype html>\n<html lang=en><meta charset=utf-8>"
            "<meta name=viewport content=\"width=device-width\"><style>%s</style>\n<title>",
            style);
    html_text(page, name);
    fputs("</title><main><h1>", page);
    html_text(page, name);
    fprintf(page, "</h1><p>The anatomy of a frame of %u&times;%u pixels with %u sample%s each, drawn by Myriad %s on ",
            frame->width, frame->height, stats->samples, stats->samples == 1 ? "" : "s", myr_version());
    html_text(page, myr_device_get_info(device)->name);
    fputs(".</p>\n", page);
}

static void put_figures(FILE *page, const myr_frame_stats *stats)
{
    const struct {
        const char *name;
        void (*put)(FILE *page, uint64_t value);
        uint64_t value;
    } counts[] = {{"GPU memory", html_bytes, stats->gpu_memory},
                  {"Instances drawn", html_count, stats->instances},
                  {"Clusters drawn", html_count, stats->clusters},
                  {"Triangles drawn", html_count, stats->triangles},
                  {"Shadow maps drawn", html_count, stats->shadow_maps}};
    fputs("<dl><div><dt>GPU time<dd>", page);
    html_milliseconds(page, stats->gpu_milliseconds);
    fputs("</div><div><dt>Host time<dd>", page);
    html_milliseconds(page, stats->cpu_milliseconds);
    for (size_t i = 0; i < sizeof counts / sizeof counts[0]; i++) {
        fprintf(page, "</div><div><dt>%s<dd>", counts[i].name);
        counts[i].put(page, counts[i].value);
    }
    fputs("</div></dl>\n", page);
}

static void put_anatomy(FILE *page, const myr_frame_anatomy *anatomy)
{
    put_stage_times(page, anatomy);
    fputs("<h2>The graph</h2><p>Passes run from the top down. A dot writes a target and a ring reads it. "
          "<span class=kept>Gold</span> targets outlast the frame; the others take turns in the same memory.</p>\n",
          page);
    put_graph(page, anatomy);
    fputs("<h2>Time and memory</h2><p>A pass's time is the total of its runs, and its memory that of the targets that "
          "it uses. Transient targets hold ",
          page);
    html_bytes(page, anatomy->transient_bytes);
    fputs(", and would hold ", page);
    html_bytes(page, anatomy->unshared_bytes);
    fputs(" if none shared.</p><div class=tables>\n", page);
    put_pass_table(page, anatomy);
    put_target_table(page, anatomy);
    fputs("</div>\n", page);
}

static bool is_black(const myr_image *image)
{
    uint8_t any = 0;
    for (size_t i = 0; i < (size_t)image->width * image->height * 4; i += 4)
        any |= image->pixels[i] | image->pixels[i + 1] | image->pixels[i + 2];
    return any == 0;
}

static bool put_image(FILE *page, const myr_image *image, const char *name, myr_error *error)
{
    uint8_t *data;
    size_t size;
    if (!myr_image_encode(image, "view.jpg", &data, &size, error))
        return false;
    fprintf(page, "<img alt=\"%s\" src=\"data:image/jpeg;base64,", name);
    html_base64(page, data, size);
    fputs("\">", page);
    free(data);
    return true;
}

// A still of the frame, no larger than `side`.
static myr_frame_desc view_of(const myr_frame_desc *frame, const char *name, double side, uint32_t samples)
{
    myr_frame_desc view = *frame;
    double scale = fmin(side / fmax(frame->width, frame->height), 1);
    view.width = (uint32_t)ceil(frame->width * scale);
    view.height = (uint32_t)ceil(frame->height * scale);
    view.show = name;
    view.samples = samples;
    view.transparent = view.temporal = view.time_passes = false;
    view.elapsed_seconds = 0;
    return view;
}

// The view of a target that the frame does without is black.
static bool put_views(FILE *page, myr_renderer *renderer, const myr_frame_desc *frame, myr_error *error)
{
    char absent[1024] = "";
    fputs("<h2>Targets</h2><p>Each is drawn again, as <code>--show</code> draws it. Click one to enlarge it.</p>"
          "<div class=views>\n",
          page);
    bool ok = true;
    for (uint32_t index = 1; ok && myr_view_name(index); index++) {
        myr_frame_desc view = view_of(frame, myr_view_name(index), VIEW_SIDE, 1);
        myr_image image;
        if (!myr_render(renderer, &view, &image, error))
            return false;
        if (is_black(&image)) {
            snprintf(absent + strlen(absent), sizeof absent - strlen(absent), "%s%s", *absent ? ", " : "", view.show);
        } else {
            fputs("<figure tabindex=0>", page);
            ok = put_image(page, &image, view.show, error);
            fprintf(page, "<figcaption>%s</figcaption></figure>\n", view.show);
        }
        myr_image_free(&image);
    }
    fprintf(page, *absent ? "</div><p>Empty in this frame: %s.</p>\n" : "</div>%s\n", absent);
    return ok;
}

static bool put_page(FILE *page, const char *input, const myr_device *device, myr_renderer *renderer,
                     const myr_frame_desc *frame, myr_error *error)
{
    // Drawing the pictures replaces the renderer's own.
    const myr_frame_stats stats = *myr_renderer_stats(renderer);
    const myr_frame_anatomy anatomy = *myr_renderer_anatomy(renderer);
    myr_frame_desc view = view_of(frame, frame->show, MAIN_PICTURE_SIDE, frame->samples);
    myr_image picture;
    put_heading(page, input, device, frame, &stats);
    bool ok = myr_render(renderer, &view, &picture, error) && put_image(page, &picture, "The frame", error);
    myr_image_free(&picture);
    put_figures(page, &stats);
    put_anatomy(page, &anatomy);
    ok = ok && put_views(page, renderer, frame, error);
    fputs("</main></html>\n", page);
    return ok;
}

bool explain_frame(const char *folder, const char *input, const myr_device *device, myr_renderer *renderer,
                   const myr_frame_desc *frame, myr_error *error)
{
    char *text = NULL, path[PATH_MAX];
    size_t size;
    page_path(path, folder);
    FILE *page = open_memstream(&text, &size);
    bool ok = page && put_page(page, input, device, renderer, frame, error);
    bool is_whole = page && !ferror(page);
    if ((page && fclose(page) != 0) || !is_whole)
        ok = FAIL(error, MYR_ERROR_MEMORY, "%s: out of memory", path);
    ok = ok && myr_write_file(path, text, size, error);
    free(text);
    return ok;
}
