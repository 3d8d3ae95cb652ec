// Stopping on SIGTERM, SIGINT or SIGHUP, whatever the program is doing. Files that are being finished get a moment to
// appear. Then the child process is killed, temporary files are removed, and the program dies of the signal.
#pragma once

#include <sys/types.h>

// Call it before any thread is started.
void stop_on_signals(void);

// Between these, a stop waits for the thread, but not for long. Once a stop has begun, the first never returns.
void stop_defer(void);
void stop_allow(void);

// Names the child process, which has just been started between those two.
void stop_also(pid_t child);
