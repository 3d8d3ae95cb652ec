// The interface's frames, style and containers.
#include "ui_look.h"

#include <imgui_impl_glfw.h>
#include <imgui_impl_vulkan.h>

#include <unistd.h>

namespace
{

constexpr ImGuiWindowFlags fixed = ImGuiWindowFlags_NoDecoration | ImGuiWindowFlags_NoMove | ImGuiWindowFlags_NoNav |
                                   ImGuiWindowFlags_NoScrollWithMouse;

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
