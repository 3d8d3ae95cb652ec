#include "commands.h"
#include "myriad/device.h"
#include "options.h"

#include <stdio.h>
#include <stdlib.h>

int devices_command(int argc, char **argv)
{
    command_line line = {.usage = "", .summary = "Lists the devices by the index or UUID that --device takes."};
    if (!parse_command_line(&line, argc, argv))
        return line.exit_code;
    myr_device_info devices[MYR_MAX_DEVICES];
    uint32_t count;
    myr_error error;
    if (!myr_device_list(devices, &count, &error))
        return report_failure(&error);
    bool has_gpu = false;
    for (uint32_t i = 0; i < count; i++) {
        const myr_device_info *device = &devices[i];
        printf("%u  %s: %s, %.1f GiB, %s\n", i, device->name, device->is_cpu ? "CPU" : "GPU",
               (double)device->memory / (1 << 30), device->driver);
        if (device->uuid[0])
            printf("   %s\n", device->uuid);
        if (device->unusable[0])
            printf("   unusable: %s\n", device->unusable);
        has_gpu |= !device->is_cpu;
    }
    if (!has_gpu)
        puts("No GPU with a Vulkan driver was found.");
    return EXIT_SUCCESS;
}
