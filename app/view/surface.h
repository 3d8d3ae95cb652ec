// A window's Vulkan surface. GLFW's own calls for this ask the system's drivers what they support, and so fail where
// the only driver is Myriad's CPU driver.
#pragma once

#include "ui.h"

const char *surface_extension(void);
VkResult create_surface(VkInstance instance, GLFWwindow *window, VkSurfaceKHR *surface);
