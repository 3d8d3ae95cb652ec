// Loading drivers, listing their devices and picking one.
#include "gpu/backend.h"

#include <dlfcn.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

typedef struct candidate {
    VkPhysicalDevice physical;
    uint32_t queue_family;
    bool discrete;
    myr_device_info info;
} candidate;

typedef struct survey {
    myr_vulkan_extensions extensions;
    driver_set system, cpu;
    candidate devices[MYR_MAX_DEVICES];
    uint32_t count;
} survey;

static VkBool32 abort_on_finding(VkDebugUtilsMessageSeverityFlagBitsEXT severity, VkDebugUtilsMessageTypeFlagsEXT type,
                                 const VkDebugUtilsMessengerCallbackDataEXT *finding, void *user)
{
    (void)severity, (void)type, (void)user;
    fprintf(stderr, "Vulkan validation: %s\n", finding->pMessage);
    abort();
}

// `only_driver` may be NULL for the system's drivers.
static VkResult driver_set_open(driver_set *drivers, const myr_vulkan_extensions *wanted,
                                const VkDirectDriverLoadingListLUNARG *only_driver)
{
    const char *layer = "VK_LAYER_KHRONOS_validation";
    const VkBool32 on = VK_TRUE;
    const VkLayerSettingEXT settings[] = {
        {layer, "validate_sync", VK_LAYER_SETTING_TYPE_BOOL32_EXT, 1, &on},
        {layer, "syncval_shader_accesses_heuristic", VK_LAYER_SETTING_TYPE_BOOL32_EXT, 1, &on},
    };
    const VkLayerSettingsCreateInfoEXT validation = {VK_STRUCTURE_TYPE_LAYER_SETTINGS_CREATE_INFO_EXT, only_driver,
                                                     COUNT_OF(settings), settings};
    const VkApplicationInfo application = {
        .sType = VK_STRUCTURE_TYPE_APPLICATION_INFO, .pEngineName = "Myriad", .apiVersion = VK_API_VERSION_1_3};
    const char *extensions[MYR_MAX_EXTENSIONS + 3];
    VkInstanceCreateInfo create = {.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                   .pNext = only_driver,
                                   .pApplicationInfo = &application,
                                   .ppEnabledLayerNames = &layer,
                                   .ppEnabledExtensionNames = extensions};
    for (uint32_t i = 0; i < wanted->instance_count; i++)
        extensions[create.enabledExtensionCount++] = wanted->instance[i];
    if (only_driver)
        extensions[create.enabledExtensionCount++] = VK_LUNARG_DIRECT_DRIVER_LOADING_EXTENSION_NAME;
    bool validate = getenv("MYRIAD_VALIDATE") != NULL;
    if (validate) {
        extensions[create.enabledExtensionCount++] = VK_EXT_DEBUG_UTILS_EXTENSION_NAME;
        extensions[create.enabledExtensionCount++] = VK_EXT_LAYER_SETTINGS_EXTENSION_NAME;
        create.enabledLayerCount = 1;
        create.pNext = &validation;
    }
    VkResult result = vkCreateInstance(&create, NULL, &drivers->instance);
    if (result != VK_SUCCESS)
        drivers->instance = NULL;
    if (result != VK_SUCCESS || !validate)
        return result;

    const VkDebugUtilsMessengerCreateInfoEXT messenger = {
        .sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT,
        .messageSeverity =
            VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT | VK_DEBUG_UTILS_MESSAGE_SEVERITY_WARNING_BIT_EXT,
        .messageType = VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT,
        .pfnUserCallback = abort_on_finding};
    PFN_vkVoidFunction create_messenger = vkGetInstanceProcAddr(drivers->instance, "vkCreateDebugUtilsMessengerEXT");
    return ((PFN_vkCreateDebugUtilsMessengerEXT)create_messenger)(drivers->instance, &messenger, NULL,
                                                                  &drivers->messenger);
}

void driver_set_close(driver_set *drivers)
{
    if (drivers->messenger) {
        PFN_vkVoidFunction destroy = vkGetInstanceProcAddr(drivers->instance, "vkDestroyDebugUtilsMessengerEXT");
        ((PFN_vkDestroyDebugUtilsMessengerEXT)destroy)(drivers->instance, drivers->messenger, NULL);
    }
    if (drivers->instance)
        vkDestroyInstance(drivers->instance, NULL);
    *drivers = (driver_set){0};
}

static void note_uuid(candidate *device)
{
    VkPhysicalDeviceIDProperties ids = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ID_PROPERTIES};
    vkGetPhysicalDeviceProperties2(
        device->physical, &(VkPhysicalDeviceProperties2){VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, &ids});
    char *text = stpcpy(device->info.uuid, "GPU");
    for (uint32_t i = 0; i < VK_UUID_SIZE; i++)
        text += snprintf(text, sizeof "-00", i % 2 == 0 && i != 2 && i <= 10 ? "-%02x" : "%02x", ids.deviceUUID[i]);
}

static void add_candidates(survey *found, VkInstance instance, bool cpu)
{
    VkPhysicalDevice physicals[MYR_MAX_DEVICES - 1];
    uint32_t count = cpu ? 1 : COUNT_OF(physicals);
    if (vkEnumeratePhysicalDevices(instance, &count, physicals) < 0)
        return;
    for (uint32_t i = 0; i < count; i++) {
        VkPhysicalDeviceProperties properties;
        vkGetPhysicalDeviceProperties(physicals[i], &properties);
        // The system's own CPU driver is often too old, and would only duplicate ours.
        if ((properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU) != cpu)
            continue;
        candidate *device = &found->devices[found->count++];
        device->physical = physicals[i];
        device->discrete = properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU;
        describe_device(device->physical, &found->extensions, &device->info, &device->queue_family);
        if (!cpu && properties.apiVersion >= VK_API_VERSION_1_1)
            note_uuid(device);
    }
}

static bool find_gpus(survey *found, myr_error *error)
{
    VkResult result = driver_set_open(&found->system, &found->extensions, NULL);
    if (result == VK_SUCCESS)
        add_candidates(found, found->system.instance, false);
    return result == VK_ERROR_INCOMPATIBLE_DRIVER || result == VK_ERROR_EXTENSION_NOT_PRESENT ||
           vulkan_ok(result, "start Vulkan", error);
}

// The library stays loaded: its threads and exit handlers outlive an instance.
static void find_cpu_driver(survey *found)
{
    // Conda rewrites this path when it installs a package. Unlike a literal, an array shares no bytes with others.
    static const char path[] = MYRIAD_CPU_DRIVER;
    myr_error error = {.message = "it offers no device"};
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    void *entry = library ? dlsym(library, "vk_icdGetInstanceProcAddr") : NULL;
    VkDirectDriverLoadingInfoLUNARG driver = {.sType = VK_STRUCTURE_TYPE_DIRECT_DRIVER_LOADING_INFO_LUNARG};
    memcpy(&driver.pfnGetInstanceProcAddr, &entry, sizeof entry);
    const VkDirectDriverLoadingListLUNARG list = {VK_STRUCTURE_TYPE_DIRECT_DRIVER_LOADING_LIST_LUNARG, NULL,
                                                  VK_DIRECT_DRIVER_LOADING_MODE_EXCLUSIVE_LUNARG, 1, &driver};
    uint32_t index = found->count;
    if (!entry)
        error_set(&error, MYR_ERROR_DEVICE, "%s", dlerror());
    else if (check_cpu_driver_folder(0, &error) &&
             vulkan_ok(driver_set_open(&found->cpu, &found->extensions, &list), "start Vulkan", &error))
        add_candidates(found, found->cpu.instance, true);
    if (found->count == index) {
        myr_device_info *info = &found->devices[found->count++].info;
        *info = (myr_device_info){.name = "CPU driver", .is_cpu = true};
        snprintf(info->unusable, sizeof info->unusable, "%.250s", error.message);
    }
}

static void survey_close(survey *found)
{
    driver_set_close(&found->system);
    driver_set_close(&found->cpu);
}

bool myr_device_list(myr_device_info devices[MYR_MAX_DEVICES], uint32_t *count, myr_error *error)
{
    survey found = {0};
    bool listed = find_gpus(&found, error);
    if (listed)
        find_cpu_driver(&found);
    for (*count = 0; *count < found.count; ++*count)
        devices[*count] = found.devices[*count].info;
    survey_close(&found);
    return listed;
}

bool myr_vulkan_check_device(VkPhysicalDevice physical_device, uint32_t *queue_family, myr_error *error)
{
    myr_device_info info;
    describe_device(physical_device, &(myr_vulkan_extensions){0}, &info, queue_family);
    return !info.unusable[0] || FAIL(error, MYR_ERROR_DEVICE, "%s cannot be used: %s", info.name, info.unusable);
}

static bool is_better(const candidate *device, const candidate *best)
{
    if (!best)
        return true;
    return device->discrete != best->discrete ? device->discrete : device->info.memory > best->info.memory;
}

// A device that was asked for by name is returned even if it is unusable, so that the reason can be given.
static const candidate *match(const survey *found, const char *name)
{
    const candidate *best = NULL;
    char *end = NULL;
    unsigned long index = name ? strtoul(name, &end, 10) : 0;
    // Larger numbers are parts of names, such as 4090.
    if (name && !*end && index < MYR_MAX_DEVICES)
        return index < found->count ? &found->devices[index] : NULL;
    for (uint32_t i = 0; i < found->count; i++) {
        const candidate *device = &found->devices[i];
        bool wanted = name ? strcasestr(device->info.name, name) || strcasecmp(device->info.uuid, name) == 0
                           : !device->info.unusable[0];
        if (wanted && is_better(device, best))
            best = device;
    }
    return best;
}

static const candidate *choose(survey *found, const char *name, myr_error *error)
{
    bool wants_cpu = name && strcasecmp(name, "cpu") == 0;
    if (!wants_cpu && !find_gpus(found, error))
        return NULL;
    const candidate *chosen = match(found, name);
    if (!chosen) {
        find_cpu_driver(found);
        chosen = name && !wants_cpu ? match(found, name) : &found->devices[found->count - 1];
    }
    if (!chosen)
        error_set(error, MYR_ERROR_DEVICE, "no device matches \"%s\"", name);
    else if (chosen->info.unusable[0])
        error_set(error, MYR_ERROR_DEVICE, "%s%s cannot be used: %s", name ? "" : "there is no usable GPU, and the ",
                  chosen->info.name, chosen->info.unusable);
    else
        return chosen;
    return NULL;
}

bool select_device(myr_device *device, const char *name, const myr_vulkan_extensions *extensions, myr_error *error)
{
    survey found = {*extensions};
    const candidate *chosen = choose(&found, name && name[0] ? name : NULL, error);
    if (chosen) {
        driver_set *owner = chosen->info.is_cpu ? &found.cpu : &found.system;
        device->drivers = *owner;
        *owner = (driver_set){0};
        device->physical = chosen->physical;
        device->queue_family = chosen->queue_family;
        device->info = chosen->info;
    }
    survey_close(&found);
    return chosen != NULL;
}
