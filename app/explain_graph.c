#include "explain_graph.h"

#include "html.h"

#include <math.h>
#include <string.h>

enum { ROW = 20, COLUMN = 18, NAMES_WIDTH = 290, HEADINGS_HEIGHT = 140, HEADINGS_OVERHANG = 90 };

#define FOR_EACH_PASS(pass, anatomy)                                                                                   \
    for (const myr_frame_pass *(pass) = (anatomy)->passes; (pass) < (anatomy)->passes + (anatomy)->pass_count; (pass)++)

static const myr_frame_pass *first_of_stage(const myr_frame_anatomy *anatomy, const myr_frame_pass *pass)
{
    const myr_frame_pass *first = anatomy->passes;
    while (strcmp(first->stage, pass->stage) != 0)
        first++;
    return first;
}

// Stages that follow each other are a golden angle apart.
static void put_color(FILE *page, const myr_frame_anatomy *anatomy, const myr_frame_pass *pass)
{
    int hue = 210;
    for (const myr_frame_pass *earlier = anatomy->passes; earlier < first_of_stage(anatomy, pass); earlier++)
        hue += earlier == first_of_stage(anatomy, earlier) ? 137 : 0;
    fprintf(page, "color:hsl(%d,62%%,66%%)", hue % 360);
}

static double stage_time(const myr_frame_anatomy *anatomy, const char *stage)
{
    double total = 0;
    FOR_EACH_PASS(pass, anatomy)
    {
        total += !stage || strcmp(pass->stage, stage) == 0 ? pass->milliseconds : 0;
    }
    return total;
}

void put_stage_times(FILE *page, const myr_frame_anatomy *anatomy)
{
    for (int is_legend = 0; is_legend < 2; is_legend++) {
        fprintf(page, "<div class=%s>", is_legend ? "legend" : "stages");
        FOR_EACH_PASS(pass, anatomy)
        {
            if (pass != first_of_stage(anatomy, pass))
                continue;
            double time = stage_time(anatomy, pass->stage);
            fprintf(page, "<span style=\"--share:%.3f%%;", 100 * time / fmax(stage_time(anatomy, NULL), 1e-9));
            put_color(page, anatomy, pass);
            fputs("\"><b>", page);
            html_text(page, pass->stage);
            fputs("</b> <i>", page);
            html_milliseconds(page, time);
            fputs("</i></span>", page);
        }
        fputs("</div>\n", page);
    }
}

static int row_middle(const myr_frame_anatomy *anatomy, const myr_frame_pass *pass)
{
    return HEADINGS_HEIGHT + (int)(pass - anatomy->passes) * ROW + ROW / 2;
}

static int column_middle(uint32_t target)
{
    return NAMES_WIDTH + (int)target * COLUMN + COLUMN / 2;
}

static void put_lifetime(FILE *page, const myr_frame_anatomy *anatomy, uint32_t index)
{
    const myr_frame_target *target = &anatomy->targets[index];
    int x = column_middle(index), top = 0, bottom = 0;
    FOR_EACH_PASS(pass, anatomy)
    {
        bottom = pass->uses[index] ? row_middle(anatomy, pass) : bottom;
        top = top ? top : bottom;
    }
    fprintf(page, "<g class=%s><path class=guide d=\"M%d %dV%d\"/><path class=life d=\"M%d %dV%d\"/>",
            target->is_transient ? "transient" : "kept", x, HEADINGS_HEIGHT, top, x, top, bottom);
    fprintf(page, "<text transform=\"translate(%d %d) rotate(-55)\">", x + 3, HEADINGS_HEIGHT - 6);
    html_text(page, target->name);
    fputs("</text></g>\n", page);
}

static void put_pass_row(FILE *page, const myr_frame_anatomy *anatomy, const myr_frame_pass *pass, int width)
{
    int y = row_middle(anatomy, pass);
    fputs("<g class=pass style=\"", page);
    put_color(page, anatomy, pass);
    fprintf(page, "\"><rect y=\"%d\" width=\"%d\" height=\"%d\"/>", y - ROW / 2, width, ROW);
    if (pass == anatomy->passes || strcmp(pass->stage, pass[-1].stage) != 0) {
        fprintf(page, "<text class=stage x=\"8\" y=\"%d\">", y + 4);
        html_text(page, pass->stage);
        fputs("</text>", page);
    }
    fprintf(page, "<text class=name x=\"%d\" y=\"%d\">", NAMES_WIDTH - 8, y + 4);
    html_text(page, pass->name);
    fputs("</text>", page);
    for (uint32_t i = 0; i < anatomy->target_count; i++) {
        if (!pass->uses[i])
            continue;
        const char *use = pass->uses[i] == MYR_USE_WRITE ? "writes" : "reads";
        fprintf(page, "<circle class=%s cx=\"%d\" cy=\"%d\" r=\"4\"><title>%s ", use, column_middle(i), y, use);
        html_text(page, anatomy->targets[i].name);
        fputs("</title></circle>", page);
    }
    fputs("</g>\n", page);
}

void put_graph(FILE *page, const myr_frame_anatomy *anatomy)
{
    int width = column_middle(anatomy->target_count) + HEADINGS_OVERHANG;
    int height = HEADINGS_HEIGHT + (int)anatomy->pass_count * ROW;
    fprintf(page, "<div class=graph><svg width=\"%d\" height=\"%d\" role=img aria-label=\"The frame graph\">\n", width,
            height);
    for (uint32_t i = 0; i < anatomy->target_count; i++)
        put_lifetime(page, anatomy, i);
    FOR_EACH_PASS(pass, anatomy)
    {
        put_pass_row(page, anatomy, pass, width);
    }
    fputs("</svg></div>\n", page);
}

// Two cells: a name, and a bar.
static void put_named_bar(FILE *page, const char *name, double share)
{
    fputs("<td>", page);
    html_text(page, name);
    fprintf(page, "<td class=bar><span style=\"width:%.2f%%\"></span><td>", 100 * share);
}

void put_pass_table(FILE *page, const myr_frame_anatomy *anatomy)
{
    double longest = 1e-9;
    FOR_EACH_PASS(pass, anatomy)
    {
        longest = fmax(longest, pass->milliseconds);
    }
    fputs("<table><tr><th>Pass<th><th>Time<th>Runs<th>Memory\n", page);
    FOR_EACH_PASS(pass, anatomy)
    {
        fputs("<tr style=\"", page);
        put_color(page, anatomy, pass);
        fputs("\">", page);
        put_named_bar(page, pass->name, pass->milliseconds / longest);
        html_milliseconds(page, pass->milliseconds);
        fprintf(page, "<td>%u<td>", pass->runs);
        html_bytes(page, pass->bytes);
        fputc('\n', page);
    }
    fputs("</table>\n", page);
}

void put_target_table(FILE *page, const myr_frame_anatomy *anatomy)
{
    const myr_frame_target *end = anatomy->targets + anatomy->target_count;
    double largest = 1;
    for (const myr_frame_target *target = anatomy->targets; target < end; target++)
        largest = fmax(largest, (double)target->bytes);
    fputs("<table><tr><th>Target<th><th>Memory\n", page);
    for (const myr_frame_target *target = anatomy->targets; target < end; target++) {
        fprintf(page, "<tr class=%s>", target->is_transient ? "transient" : "kept");
        put_named_bar(page, target->name, (double)target->bytes / largest);
        html_bytes(page, target->bytes);
        fputc('\n', page);
    }
    fputs("</table>\n", page);
}
