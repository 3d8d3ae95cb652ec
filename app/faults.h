// Large files are read through mappings, and touching a part that has since been cut off raises SIGBUS.
#pragma once

// Makes that end the program with an error that names the file. The library installs no handler of its own.
void report_lost_files(void);
