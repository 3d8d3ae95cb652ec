// From a drawn picture and the interface to the screen.
#pragma once

#include "ui.h"

enum { MAX_SCREEN_IMAGES = 16 };

typedef struct presenter {
    myr_device *device;
    myr_vulkan_handles vulkan;
    VkSurfaceKHR surface;
    VkSurfaceFormatKHR format;
    VkCommandPool pool;
    VkCommandBuffer commands;
    VkFence finished;
    VkSemaphore acquired;
    bool has_ui, is_running;

    // These follow the window's size.
    VkExtent2D size;
    VkSwapchainKHR swapchain;
    VkExtent2D swapchain_size;
    bool is_outdated;
    uint32_t image_count;
    VkImage images[MAX_SCREEN_IMAGES];
    VkImageView views[MAX_SCREEN_IMAGES];
    VkSemaphore drawn[MAX_SCREEN_IMAGES];
    VkImage picture;
    VkDeviceMemory picture_memory;
    myr_vulkan_target *target; // of `picture`
} presenter;

// Opens the device and the interface. `screen` starts as zero; close it also after a failure.
bool presenter_open(presenter *screen, GLFWwindow *window, const char *device_name, myr_error *error);
void presenter_close(presenter *screen);

// Fits the swapchain and the target to the window. A new size loses the picture.
bool presenter_fit(presenter *screen, VkExtent2D size, myr_error *error);

// Stretches the target's `drawn` pixels, of which there may be none, over `area`, and ends the interface's frame.
bool presenter_show(presenter *screen, VkExtent2D drawn, VkExtent2D area, myr_error *error);
