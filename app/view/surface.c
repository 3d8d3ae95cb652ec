#include "surface.h"

#define GLFW_EXPOSE_NATIVE_X11
#include <GLFW/glfw3native.h>
#include <vulkan/vulkan_xlib.h>

const char *surface_extension(void)
{
    return VK_KHR_XLIB_SURFACE_EXTENSION_NAME;
}

VkResult create_surface(VkInstance instance, GLFWwindow *window, VkSurfaceKHR *surface)
{
    const VkXlibSurfaceCreateInfoKHR create = {.sType = VK_STRUCTURE_TYPE_XLIB_SURFACE_CREATE_INFO_KHR,
                                               .dpy = glfwGetX11Display(),
                                               .window = glfwGetX11Window(window)};
    PFN_vkVoidFunction function = vkGetInstanceProcAddr(instance, "vkCreateXlibSurfaceKHR");
    return function ? ((PFN_vkCreateXlibSurfaceKHR)function)(instance, &create, NULL, surface)
                    : VK_ERROR_EXTENSION_NOT_PRESENT;
}
