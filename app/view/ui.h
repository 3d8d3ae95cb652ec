// The widgets of both windows, over Dear ImGui. Lengths are in points, which are pixels on an ordinary screen.
//
// A widget spans its panel or card, or its column after ui_columns, and returns whether the user has changed it. Text
// is never a format.
#pragma once

#include "myriad/vulkan.h"

#include <GLFW/glfw3.h>

#ifdef __cplusplus
extern "C" {
#endif

// Install the window's own callbacks first; they are still called.
void ui_open(GLFWwindow *window, const myr_vulkan_handles *vulkan, VkFormat format);
void ui_close(void);

// `scale` is the window's coordinates in a point. `size` is that of the image to draw in, which may lag the window's.
void ui_begin_frame(float scale, VkExtent2D size);
// Inside a render pass. NULL drops the frame.
void ui_end_frame(VkCommandBuffer commands);

// Whether a click there, in the window's coordinates, is the interface's.
bool ui_covers(double x, double y);
bool ui_is_typing(void);
bool ui_is_held(void); // a widget is being dragged or typed in
bool ui_has_unread_input(void);

typedef enum ui_tone { UI_PLAIN, UI_DIM, UI_ACCENT, UI_ALARM, UI_TITLE, UI_HEADING } ui_tone;

// Containers. Each ends with ui_end.
void ui_begin_panel(float x, float width, float height);
// A box over the picture, as tall as its contents. `pivot` is the share of its size that is left of and above `place`.
// A width of 0 fits the contents. One that takes no input lets drags through.
void ui_begin_card(const char *id, const float place[2], const float pivot[2], float width, ui_tone tone,
                   bool takes_input);
void ui_end(void);

// A height of 0 or less leaves that much of the container free.
void ui_begin_scrolling(const char *id, float height);
// As tall as its contents, up to that height.
void ui_begin_scrolling_to_fit(const char *id, float height);
void ui_end_scrolling(void);

// Sets apart widgets that have the same labels as others, and greys them unless `enabled`.
void ui_begin_group(const char *id, bool enabled);
void ui_end_group(void);

// The next `count` widgets share a row.
void ui_columns(int count);
void ui_space(float height);

void ui_text(ui_tone tone, const char *text);
void ui_pair(const char *label, const char *value);
void ui_key_row(const char *keys, const char *action);
void ui_bar(const char *label, const char *value, double fraction);
// Of the widget before.
void ui_hint(const char *text);

// A heading with a switch, unless `on` is NULL.
bool ui_heading(const char *label, bool *on);
bool ui_switch(const char *label, bool *on);
bool ui_button(const char *label, bool is_lit);
bool ui_tab(const char *label, bool is_chosen);
bool ui_list_item(const char *label, ui_tone tone);
// `format` is a literal for one double. A logarithmic range is above 0.
bool ui_slider(const char *label, double *value, double min, double max, bool logarithmic, const char *format);
bool ui_color(const char *label, float srgb[3]);
// A list that drops down: fill it with ui_list_item and end it, if this returns true.
bool ui_begin_choice(const char *label, const char *chosen);
void ui_end_choice(void);
// True on Enter.
bool ui_text_field(const char *id, char *text, size_t size, bool takes_focus);

// An area to paint in, with coordinates from its top left corner.
typedef struct ui_canvas {
    float origin[2], width;
    float pointer[2], drag[2];
    bool is_held, was_pressed;
} ui_canvas;

ui_canvas ui_add_canvas(const char *id, float height);
// Colours are 0xRRGGBBAA. A `line` of 0 fills the box.
void ui_paint_box(const ui_canvas *canvas, float x, float y, float width, float height, float rounding, float line,
                  uint32_t color);
void ui_paint_line(const ui_canvas *canvas, const float from[2], const float to[2], float width, uint32_t color);

#ifdef __cplusplus
}
#endif
