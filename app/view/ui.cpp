#include "ui.h"

#define IMGUI_DEFINE_MATH_OPERATORS
#include <imgui.h>
#include <imgui_impl_glfw.h>
#include <imgui_impl_vulkan.h>
#include <imgui_internal.h>

#include <unistd.h>

namespace
{

constexpr ImU32 rgba(uint32_t color)
{
    return IM_COL32(color >> 24, color >> 16 & 255, color >> 8 & 255, color & 255);
}

constexpr ImU32 panel = rgba(0x191b1fff), card = rgba(0x191b1ff5), edge = rgba(0x33373fff), well = rgba(0x25282eff),
                hover = rgba(0x31353dff), fill = rgba(0x35526eff), ink = rgba(0xe4e6eaff), dim = rgba(0x9399a3ff),
                accent = rgba(0x6cb4f0ff), alarm = rgba(0xf07a6cff), clear = 0;
constexpr ImU32 tones[] = {ink, dim, accent, alarm, ink, ink};
constexpr float font_size = 15, title_size = 21;
constexpr ImGuiWindowFlags fixed = ImGuiWindowFlags_NoDecoration | ImGuiWindowFlags_NoMove | ImGuiWindowFlags_NoNav |
                                   ImGuiWindowFlags_NoScrollWithMouse;

struct row {
    int count, left;
    float width;
};

row &current_row()
{
    return *static_cast<row *>(ImGui::GetIO().UserData);
}

float scaled(float points)
{
    return points * ImGui::GetStyle().FontScaleDpi;
}

ImVec2 scaled(float x, float y)
{
    return {scaled(x), scaled(y)};
}

// Moves to the next widget's place, and returns its box.
ImRect next_box()
{
    row &shared = current_row();
    if (shared.left > 0 && shared.left < shared.count)
        ImGui::SameLine();
    float width = shared.left > 0 ? shared.width : ImGui::GetContentRegionAvail().x;
    shared.left -= shared.left > 0;
    ImGui::SetNextItemWidth(width);
    ImVec2 corner = ImGui::GetCursorScreenPos();
    return {corner, corner + ImVec2(ImMax(width, 1.0F), ImGui::GetFrameHeight())};
}

void paint_box(ImRect box, ImU32 color)
{
    ImGui::GetWindowDrawList()->AddRectFilled(box.Min, box.Max, ImGui::GetColorU32(color), scaled(4));
}

// `align` is 0 for the left and 1 for the right.
void paint_text(ImRect box, float inset, float align, ImU32 color, const char *text)
{
    ImGui::PushStyleColor(ImGuiCol_Text, color);
    ImGui::RenderTextClippedEx(ImGui::GetWindowDrawList(), box.Min + scaled(inset, 0), box.Max - scaled(inset, 0), text,
                               text + strlen(text), nullptr, {align, 0.5F});
    ImGui::PopStyleColor();
}

void paint_level(ImRect box, double fraction, ImU32 ground)
{
    paint_box(box, ground);
    float right = ImLerp(box.Min.x, box.Max.x, fraction > 0 ? static_cast<float>(ImMin(fraction, 1.0)) : 0);
    ImGui::PushClipRect(box.Min, {right, box.Max.y}, true);
    paint_box(box, fill);
    ImGui::PopClipRect();
}

void push_font(ui_tone tone)
{
    ImGui::PushFont(ImGui::GetIO().Fonts->Fonts[tone >= UI_TITLE], tone == UI_TITLE ? title_size : font_size);
}

void set_style(float scale)
{
    ImGuiStyle style;
    style.WindowPadding = {14, 12};
    style.FramePadding = {8, 5};
    style.ItemSpacing = {5, 5};
    style.FrameRounding = style.GrabRounding = style.PopupRounding = style.ScrollbarRounding = 4;
    style.WindowRounding = 8;
    style.ScrollbarSize = 10;
    style.GrabMinSize = 2;
    style.DisabledAlpha = 0.4F;
    style.ScaleAllSizes(scale);
    style.WindowBorderSize = style.PopupBorderSize = style.SeparatorSize = ImMax(ImFloor(scale), 1.0F);
    style.FontSizeBase = font_size;
    style.FontScaleDpi = scale;
    const struct {
        ImGuiCol name;
        ImU32 color;
    } colors[] = {{ImGuiCol_Text, ink},
                  {ImGuiCol_WindowBg, card},
                  {ImGuiCol_PopupBg, panel},
                  {ImGuiCol_Border, edge},
                  {ImGuiCol_FrameBg, well},
                  {ImGuiCol_FrameBgHovered, hover},
                  {ImGuiCol_FrameBgActive, well},
                  {ImGuiCol_Button, well},
                  {ImGuiCol_ButtonHovered, hover},
                  {ImGuiCol_ButtonActive, fill},
                  {ImGuiCol_HeaderHovered, hover},
                  {ImGuiCol_HeaderActive, fill},
                  {ImGuiCol_SliderGrab, clear},
                  {ImGuiCol_SliderGrabActive, clear},
                  {ImGuiCol_ScrollbarBg, clear},
                  {ImGuiCol_ScrollbarGrab, edge},
                  {ImGuiCol_TextSelectedBg, fill},
                  {ImGuiCol_NavCursor, clear},
                  {ImGuiCol_Separator, edge}};
    for (const auto &entry : colors)
        style.Colors[entry.name] = ImGui::ColorConvertU32ToFloat4(entry.color);
    ImGui::GetStyle() = style;
}

bool switch_row(const char *label, bool *on, ui_tone tone)
{
    ImRect box = next_box();
    bool pressed = on && ImGui::InvisibleButton(label, box.GetSize());
    if (!on)
        ImGui::Dummy(box.GetSize());
    push_font(tone);
    paint_text(box, tone == UI_HEADING ? 0 : 8, 0, ink, label);
    ImGui::PopFont();
    if (!on)
        return false;
    *on ^= pressed;
    ImVec2 right(box.Max.x - scaled(9), box.GetCenter().y), left = right - scaled(14, 0);
    ImDrawList *list = ImGui::GetWindowDrawList();
    list->AddRectFilled(left - scaled(9, 9), right + scaled(9, 9), ImGui::GetColorU32(*on ? fill : hover), scaled(9));
    list->AddCircleFilled(*on ? right : left, scaled(6), ImGui::GetColorU32(*on ? accent : dim));
    return pressed;
}

ImVec2 on_canvas(const ui_canvas *canvas, float x, float y)
{
    return ImVec2(canvas->origin[0], canvas->origin[1]) + scaled(x, y);
}

// ImGui ignores a drag's last move if the release comes in the same frame, as it does when frames are slow.
ImVector<ImGuiInputEvent> take_events_from_release()
{
    ImVector<ImGuiInputEvent> &queue = GImGui->InputEventsQueue, later;
    int first = 1;
    while (first < queue.Size &&
           (queue[first].Type != ImGuiInputEventType_MouseButton || queue[first].MouseButton.Down))
        first++;
    for (int i = first; i < queue.Size; i++)
        later.push_back(queue[i]);
    queue.shrink(ImMin(first, queue.Size));
    return later;
}

} // namespace

void ui_open(GLFWwindow *window, const myr_vulkan_handles *vulkan, VkFormat format)
{
    ImGui::CreateContext();
    ImGuiIO &io = ImGui::GetIO();
    io.IniFilename = nullptr;
    io.ConfigInputTextCursorBlink = false;
    io.UserData = IM_NEW(row)();
    // Arrays, which share no bytes with other strings, since conda rewrites them when it installs a package.
    static const char fonts[][sizeof MYRIAD_FONTS + 16] = {MYRIAD_FONTS "/Ubuntu-R.ttf", MYRIAD_FONTS "/Ubuntu-M.ttf"};
    for (const char *path : fonts)
        if (access(path, R_OK) != 0 || !io.Fonts->AddFontFromFileTTF(path))
            io.Fonts->AddFontDefault();
    set_style(1);
    ImGui_ImplGlfw_InitForVulkan(window, true);
    ImGui_ImplVulkan_InitInfo info = {VK_API_VERSION_1_3, vulkan->instance,     vulkan->physical_device,
                                      vulkan->device,     vulkan->queue_family, vulkan->queue};
    info.DescriptorPoolSize = IMGUI_IMPL_VULKAN_MINIMUM_SAMPLED_IMAGE_POOL_SIZE;
    info.MinImageCount = info.ImageCount = 2;
    info.UseDynamicRendering = true;
    info.PipelineInfoMain.PipelineRenderingCreateInfo = {VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO, nullptr, 0,
                                                         1, &format};
    ImGui_ImplVulkan_Init(&info);
}

void ui_close()
{
    ImGui_ImplVulkan_Shutdown();
    ImGui_ImplGlfw_Shutdown();
    IM_DELETE(&current_row());
    ImGui::DestroyContext();
}

void ui_begin_frame(float scale, VkExtent2D size)
{
    if (scale != ImGui::GetStyle().FontScaleDpi)
        set_style(scale);
    ImGui_ImplVulkan_NewFrame();
    ImGui_ImplGlfw_NewFrame();
    ImGui::GetIO().DisplaySize = {static_cast<float>(size.width), static_cast<float>(size.height)};
    ImGui::GetIO().DisplayFramebufferScale = {1, 1};
    // After a slow frame, a key that is held for a moment would repeat many times.
    ImGui::GetIO().DeltaTime = ImMin(ImGui::GetIO().DeltaTime, 0.05F);
    ImVector<ImGuiInputEvent> later = take_events_from_release();
    ImGui::NewFrame();
    for (const ImGuiInputEvent &event : later)
        GImGui->InputEventsQueue.push_back(event);
}

void ui_end_frame(VkCommandBuffer commands)
{
    ImGui::Render();
    if (commands)
        ImGui_ImplVulkan_RenderDrawData(ImGui::GetDrawData(), commands);
}

bool ui_covers(double x, double y)
{
    ImGuiWindow *found = nullptr;
    ImGui::FindHoveredWindowEx({static_cast<float>(x), static_cast<float>(y)}, true, &found, nullptr);
    return found || GImGui->OpenPopupStack.Size > 0;
}

bool ui_is_typing()
{
    return ImGui::GetIO().WantTextInput || GImGui->WantTextInputNextFrame == 1;
}

bool ui_is_held()
{
    return ImGui::IsAnyItemActive();
}

bool ui_has_unread_input()
{
    return GImGui->InputEventsQueue.Size > 0 || (ui_is_typing() && ImGui::IsKeyDown(ImGuiKey_Backspace));
}

void ui_begin_panel(float x, float width, float height)
{
    ImGui::SetNextWindowPos(scaled(x, 0));
    ImGui::SetNextWindowSize(scaled(width, height) + ImVec2(1, 1));
    ImGui::PushStyleVar(ImGuiStyleVar_WindowRounding, 0);
    ImGui::PushStyleVar(ImGuiStyleVar_WindowBorderSize, 0);
    ImGui::PushStyleColor(ImGuiCol_WindowBg, panel);
    ImGui::Begin("panel", nullptr,
                 fixed | ImGuiWindowFlags_NoBringToFrontOnFocus | ImGuiWindowFlags_NoFocusOnAppearing);
    ImGui::PopStyleColor();
    ImGui::PopStyleVar(2);
}

void ui_begin_card(const char *id, const float place[2], const float pivot[2], float width, ui_tone tone,
                   bool takes_input)
{
    ImGui::SetNextWindowPos(scaled(place[0], place[1]), ImGuiCond_Always, {pivot[0], pivot[1]});
    ImGui::SetNextWindowSize(scaled(width, 0));
    ImGui::PushStyleColor(ImGuiCol_Border, tone == UI_PLAIN ? edge : tones[tone]);
    ImGui::Begin(id, nullptr,
                 (fixed & ~ImGuiWindowFlags_NoNav) | ImGuiWindowFlags_AlwaysAutoResize |
                     (takes_input ? 0 : ImGuiWindowFlags_NoInputs | ImGuiWindowFlags_NoFocusOnAppearing));
    ImGui::PopStyleColor();
    ImGui::GetCurrentWindow()->DC.TextWrapPos = width > 0 ? 0 : -1;
}

void ui_end()
{
    ImGui::End();
}

void ui_begin_scrolling(const char *id, float height)
{
    ImGui::BeginChild(id, scaled(0, height), 0, ImGuiWindowFlags_NoNav);
    ImGui::GetCurrentWindow()->DC.TextWrapPos = 0;
}

void ui_begin_scrolling_to_fit(const char *id, float height)
{
    ImGui::SetNextWindowSizeConstraints({0, 0}, {FLT_MAX, scaled(ImMax(height, 1.0F))});
    ImGui::BeginChild(id, {0, 0}, ImGuiChildFlags_AutoResizeY, ImGuiWindowFlags_NoNav);
}

void ui_end_scrolling()
{
    ImGui::EndChild();
}

void ui_begin_group(const char *id, bool enabled)
{
    ImGui::PushID(id);
    ImGui::BeginDisabled(!enabled);
}

void ui_end_group()
{
    ImGui::EndDisabled();
    ImGui::PopID();
}

void ui_columns(int count)
{
    float gap = ImGui::GetStyle().ItemSpacing.x;
    current_row() = {count, count, (ImGui::GetContentRegionAvail().x + gap) / static_cast<float>(count) - gap};
}

void ui_space(float height)
{
    ImGui::Dummy(scaled(0, height));
}

void ui_text(ui_tone tone, const char *text)
{
    push_font(tone);
    ImGui::PushStyleColor(ImGuiCol_Text, tones[tone]);
    ImGui::TextUnformatted(text);
    ImGui::PopStyleColor();
    ImGui::PopFont();
}

static ImRect text_row()
{
    ImRect box = next_box();
    box.Max.y = box.Min.y + ImGui::GetFontSize() + scaled(2);
    ImGui::Dummy(box.GetSize());
    return box;
}

void ui_pair(const char *label, const char *value)
{
    ImRect box = text_row();
    paint_text(box, 0, 1, ink, value);
    box.Max.x -= ImGui::CalcTextSize(value).x + scaled(8);
    paint_text(box, 0, 0, dim, label);
}

void ui_key_row(const char *keys, const char *action)
{
    ImRect box = text_row();
    float split = box.Min.x + 0.42F * box.GetWidth();
    paint_text({box.Min, {split - scaled(4), box.Max.y}}, 0, 0, accent, keys);
    paint_text({{split, box.Min.y}, box.Max}, 0, 0, ink, action);
}

void ui_bar(const char *label, const char *value, double fraction)
{
    ImRect box = next_box();
    box.Max.y -= scaled(4);
    ImGui::Dummy(box.GetSize());
    paint_level(box, fraction, well);
    paint_text(box, 8, 1, ink, value);
    box.Max.x -= ImGui::CalcTextSize(value).x + scaled(8);
    paint_text(box, 8, 0, ink, label);
}

void ui_hint(const char *text)
{
    if (!ImGui::IsItemHovered(ImGuiHoveredFlags_AllowWhenDisabled) || ui_is_held())
        return;
    ImGui::PushStyleVar(ImGuiStyleVar_Alpha, 1);
    ImGui::PushStyleVar(ImGuiStyleVar_WindowPadding, scaled(8, 6));
    ImGui::SetTooltip("%s", text);
    ImGui::PopStyleVar(2);
}

bool ui_heading(const char *label, bool *on)
{
    if (ImGui::GetCursorPosY() > 0) {
        ui_space(1);
        ImGui::Separator();
    }
    return switch_row(label, on, UI_HEADING);
}

bool ui_switch(const char *label, bool *on)
{
    return switch_row(label, on, UI_PLAIN);
}

bool ui_button(const char *label, bool is_lit)
{
    ImRect box = next_box();
    bool pressed = ImGui::InvisibleButton(label, box.GetSize());
    paint_box(box, is_lit || ImGui::IsItemActive() ? fill : ImGui::IsItemHovered() ? hover : well);
    paint_text(box, 2, 0.5F, ink, label);
    return pressed;
}

bool ui_tab(const char *label, bool is_chosen)
{
    ImRect box = next_box();
    bool pressed = ImGui::InvisibleButton(label, box.GetSize());
    push_font(UI_HEADING);
    paint_text(box, 0, 0.5F, is_chosen || ImGui::IsItemHovered() ? ink : dim, label);
    ImGui::PopFont();
    paint_box({{box.Min.x, box.Max.y - scaled(2)}, box.Max}, is_chosen ? accent : edge);
    return pressed;
}

bool ui_list_item(const char *label, ui_tone tone)
{
    ImVec2 corner = ImGui::GetCursorScreenPos();
    ImGui::PushID(static_cast<int>(ImGui::GetCursorPosY()));
    bool pressed = ImGui::Selectable("", false, 0, {0, ImGui::GetFontSize() + scaled(2)});
    ImGui::PopID();
    paint_text({corner, ImGui::GetItemRectMax() - scaled(0, 2)}, 4, 0, tones[tone], label);
    return pressed;
}

bool ui_slider(const char *label, double *value, double min, double max, bool logarithmic, const char *format)
{
    ImRect box = next_box();
    ImGui::PushID(label);
    // ImGui handles the pointer and draws nothing, unless a number is being typed.
    bool typed = ImGui::TempInputIsActive(ImGui::GetID(""));
    ImGui::PushStyleVar(ImGuiStyleVar_Alpha, typed ? 1 : 0);
    bool changed = ImGui::SliderScalar("", ImGuiDataType_Double, value, &min, &max, "%.9g",
                                       ImGuiSliderFlags_NoRoundToFormat | ImGuiSliderFlags_ClampOnInput |
                                           (logarithmic ? ImGuiSliderFlags_Logarithmic : 0));
    ImGui::PopStyleVar();
    ImGui::PopID();
    if (typed)
        return changed;
    char text[64];
    ImGui::DataTypeFormatString(text, sizeof text, ImGuiDataType_Double, value, format);
    paint_level(box, logarithmic ? log(*value / min) / log(max / min) : (*value - min) / (max - min),
                ImGui::IsItemHovered() ? hover : well);
    paint_text(box, 8, 0, ink, label);
    paint_text(box, 8, 1, ink, text);
    return changed;
}

bool ui_color(const char *label, float srgb[3])
{
    ImRect box = next_box();
    if (ImGui::InvisibleButton(label, box.GetSize()))
        ImGui::OpenPopup(label);
    paint_box(box, ImGui::IsItemHovered() ? hover : well);
    paint_text(box, 8, 0, ink, label);
    paint_box({{box.Max.x - scaled(56), box.Min.y + scaled(4)}, box.Max - scaled(4, 4)},
              ImGui::ColorConvertFloat4ToU32({srgb[0], srgb[1], srgb[2], 1}));
    if (!ImGui::BeginPopup(label))
        return false;
    bool changed = ImGui::ColorPicker3("", srgb,
                                       ImGuiColorEditFlags_NoSidePreview | ImGuiColorEditFlags_NoSmallPreview |
                                           ImGuiColorEditFlags_DisplayHex | ImGuiColorEditFlags_NoOptions);
    ImGui::EndPopup();
    return changed;
}

bool ui_begin_choice(const char *label, const char *chosen)
{
    ImRect box = next_box();
    if (ImGui::InvisibleButton(label, box.GetSize()))
        ImGui::OpenPopup(label);
    paint_box(box, ImGui::IsItemHovered() ? hover : well);
    paint_text(box, 8, 0, ink, label);
    paint_text({box.Min + ImVec2(ImGui::CalcTextSize(label).x + scaled(8), 0), box.Max - scaled(16, 0)}, 8, 1, accent,
               chosen);
    ImVec2 tip(box.Max.x - scaled(12), box.GetCenter().y + scaled(3));
    ImGui::GetWindowDrawList()->AddTriangleFilled(tip, tip + scaled(-4, -5), tip + scaled(4, -5),
                                                  ImGui::GetColorU32(dim));
    return ImGui::IsPopupOpen(label) && ImGui::BeginComboPopup(ImGui::GetID(label), box, ImGuiComboFlags_HeightLarge);
}

void ui_end_choice()
{
    ImGui::EndCombo();
}

bool ui_text_field(const char *id, char *text, size_t size, bool takes_focus)
{
    if (takes_focus)
        ImGui::SetKeyboardFocusHere();
    next_box();
    ImGui::PushID(id);
    bool entered = ImGui::InputText("", text, size, ImGuiInputTextFlags_EnterReturnsTrue);
    ImGui::PopID();
    return entered;
}

ui_canvas ui_add_canvas(const char *id, float height)
{
    ImRect box = next_box();
    ImGui::InvisibleButton(id, {box.GetWidth(), scaled(height)});
    ImVec2 pointer = (ImGui::GetMousePos() - box.Min) / scaled(1), drag = ImGui::GetIO().MouseDelta / scaled(1);
    return {{box.Min.x, box.Min.y}, box.GetWidth() / scaled(1), {pointer.x, pointer.y},  {drag.x, drag.y},
            ImGui::IsItemHovered(), ImGui::IsItemActive(),      ImGui::IsItemActivated()};
}

void ui_paint_box(const ui_canvas *canvas, float x, float y, float width, float height, float rounding, float line,
                  uint32_t color)
{
    ImVec2 from = on_canvas(canvas, x, y), to = on_canvas(canvas, x + width, y + height);
    if (line > 0)
        ImGui::GetWindowDrawList()->AddRect(from, to, rgba(color), scaled(rounding), scaled(line));
    else
        ImGui::GetWindowDrawList()->AddRectFilled(from, to, rgba(color), scaled(rounding));
}

void ui_paint_line(const ui_canvas *canvas, const float from[2], const float to[2], float width, uint32_t color)
{
    ImGui::GetWindowDrawList()->AddLine(on_canvas(canvas, from[0], from[1]), on_canvas(canvas, to[0], to[1]),
                                        rgba(color), scaled(width));
}
