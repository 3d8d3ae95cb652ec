#include "faults.h"

#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// All of this runs in a signal's handler, and so without stdio.

enum { LINE_BYTES = PATH_MAX + 128 };

static bool read_line(int descriptor, char line[LINE_BYTES])
{
    size_t length = 0;
    for (char next; read(descriptor, &next, 1) == 1 && next != '\n';)
        if (length < LINE_BYTES - 1)
            line[length++] = next;
    line[length] = '\0';
    return length > 0;
}

// Each line of the list begins with "first-end" in hexadecimal, and ends with the file's path.
static const char *find_mapped_file(uintptr_t address, char line[LINE_BYTES])
{
    int list = open("/proc/self/maps", O_RDONLY | O_CLOEXEC);
    if (list < 0)
        return NULL;
    bool is_found = false;
    for (char *dash; !is_found && read_line(list, line);)
        is_found = strtoull(line, &dash, 16) <= address && address < strtoull(dash + 1, NULL, 16);
    close(list);
    return is_found ? strchr(line, '/') : NULL;
}

static void on_bus_error(int number, siginfo_t *fault, void *context)
{
    (void)context;
    static atomic_flag is_reported = ATOMIC_FLAG_INIT; // several threads may meet the same loss
    while (atomic_flag_test_and_set(&is_reported))
        pause();
    char line[LINE_BYTES];
    const char *path = fault->si_code == BUS_ADRERR ? find_mapped_file((uintptr_t)fault->si_addr, line) : NULL;
    if (!path) {
        signal(number, SIG_DFL);
        raise(number);
        return;
    }
    const char *parts[] = {"myriad: ", path, ": it was cut short, or its disk failed, while it was being read\n"};
    for (size_t i = 0; i < sizeof parts / sizeof parts[0] && write(STDERR_FILENO, parts[i], strlen(parts[i])) >= 0;)
        i++;
    _exit(EXIT_FAILURE);
}

void report_lost_files(void)
{
    sigaction(SIGBUS, &(struct sigaction){.sa_sigaction = on_bus_error, .sa_flags = SA_SIGINFO}, NULL);
}
