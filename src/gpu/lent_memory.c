// The CPU driver keeps its memory in a temporary file, whose pages are slow to fault in and may be written to disk. So
// its buffers get ordinary memory, in huge pages.
#include "base/maths.h"
#include "gpu/backend.h"

#include <errno.h>
#include <sys/mman.h>
#include <sys/statvfs.h>
#include <unistd.h>

// The driver runs loads that a loop no longer needs, which may lie a little past the end.
enum { SPARE_BYTES = 1 << 16, HUGE_PAGE = 2 << 20 };

// For tables of descriptors, and for images that have been made but not yet written.
enum { FOLDER_MARGIN_BYTES = 32 << 20 };

bool check_cpu_driver_folder(uint64_t size, myr_error *error)
{
    const char *chosen = getenv("XDG_RUNTIME_DIR"), *folder = chosen && chosen[0] ? chosen : "/tmp";
    struct statvfs disk;
    int cause = access(folder, W_OK | X_OK) == 0 ? 0 : errno;
    if (!cause && statvfs(folder, &disk) == 0 && disk.f_blocks > 0 &&
        (uint64_t)disk.f_bavail * disk.f_frsize < size + FOLDER_MARGIN_BYTES)
        cause = ENOSPC;
    return !cause || FAIL(error, MYR_ERROR_IO,
                          "%s: cannot keep the CPU driver's images: %s; name another folder in XDG_RUNTIME_DIR", folder,
                          strerror(cause));
}

static size_t lent_size(uint64_t size)
{
    size_t unit = size < HUGE_PAGE ? SPARE_BYTES : HUGE_PAGE;
    return DIVIDE_UP(size + SPARE_BYTES, unit) * unit;
}

VkResult lent_buffer_create(const myr_device *device, VkBufferCreateInfo create, vulkan_buffer *buffer)
{
    const VkExternalMemoryHandleTypeFlagBits kind = VK_EXTERNAL_MEMORY_HANDLE_TYPE_HOST_ALLOCATION_BIT_EXT;
    size_t size = lent_size(create.size);
    void *pages = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED)
        return VK_ERROR_OUT_OF_DEVICE_MEMORY;
    // Most lists use only their start, where clearing a huge page would be wasted.
    if (size > HUGE_PAGE)
        madvise((char *)pages + HUGE_PAGE, size - HUGE_PAGE, MADV_HUGEPAGE);
    *buffer = (vulkan_buffer){.visible.size = create.size, .lent = pages};
    create.pNext =
        &(VkExternalMemoryBufferCreateInfo){VK_STRUCTURE_TYPE_EXTERNAL_MEMORY_BUFFER_CREATE_INFO, NULL, kind};
    const VkImportMemoryHostPointerInfoEXT import = {VK_STRUCTURE_TYPE_IMPORT_MEMORY_HOST_POINTER_INFO_EXT, NULL, kind,
                                                     pages};
    const VkMemoryAllocateFlagsInfo flags = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO, &import,
                                             VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
    // The driver has one type of memory.
    const VkMemoryAllocateInfo allocate = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, &flags, size, 0};
    VkResult result = vkCreateBuffer(device->handle, &create, NULL, &buffer->handle);
    if (result == VK_SUCCESS)
        result = vkAllocateMemory(device->handle, &allocate, NULL, &buffer->imported);
    if (result == VK_SUCCESS)
        result = vkBindBufferMemory(device->handle, buffer->handle, buffer->imported, 0);
    if (result != VK_SUCCESS)
        lent_buffer_destroy(device, buffer);
    return result;
}

void lent_buffer_destroy(const myr_device *device, const vulkan_buffer *buffer)
{
    vkDestroyBuffer(device->handle, buffer->handle, NULL);
    vkFreeMemory(device->handle, buffer->imported, NULL);
    munmap(buffer->lent, lent_size(buffer->visible.size));
}
