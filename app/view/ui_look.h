// The colours and measures that ui.cpp and ui_widgets.cpp share. It is C++.
#pragma once

#include "ui.h"

#define IMGUI_DEFINE_MATH_OPERATORS
#include <imgui.h>
#include <imgui_internal.h>

constexpr ImU32 rgba(uint32_t color)
{
    return IM_COL32(color >> 24, color >> 16 & 255, color >> 8 & 255, color & 255);
}

constexpr ImU32 panel = rgba(0x191b1fff), card = rgba(0x191b1ff5), edge = rgba(0x33373fff), well = rgba(0x25282eff),
                hover = rgba(0x31353dff), fill = rgba(0x35526eff), ink = rgba(0xe4e6eaff), dim = rgba(0x9399a3ff),
                accent = rgba(0x6cb4f0ff), warning = rgba(0xf07a6cff), clear = 0;
constexpr ImU32 tones[] = {ink, dim, accent, warning, ink, ink};
constexpr float font_size = 15, title_size = 21;

// The widgets that share a line.
struct row {
    int count, left;
    float width;
};

inline row &current_row()
{
    return *static_cast<row *>(ImGui::GetIO().UserData);
}

inline float scaled(float points)
{
    return points * ImGui::GetStyle().FontScaleDpi;
}

inline ImVec2 scaled(float x, float y)
{
    return {scaled(x), scaled(y)};
}
