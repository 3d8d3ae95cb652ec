// The widgets. ImGui handles their input, and they paint themselves.
#include "ui_look.h"

namespace
{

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

ImRect text_row()
{
    ImRect box = next_box();
    box.Max.y = box.Min.y + ImGui::GetFontSize() + scaled(2);
    ImGui::Dummy(box.GetSize());
    return box;
}

} // namespace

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
    return {{box.Min.x, box.Min.y}, box.GetWidth() / scaled(1), {pointer.x, pointer.y},
            {drag.x, drag.y},       ImGui::IsItemActive(),      ImGui::IsItemActivated()};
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
