// myriad-window, which `myriad view` and `myriad life` start with their own arguments.
#include "life_window.h"
#include "viewer.h"

#include <signal.h>
#include <string.h>

int main(int argc, char **argv)
{
    signal(SIGXFSZ, SIG_IGN);
    if (argc > 1 && strcmp(argv[1], "view") == 0)
        return view_command(argc - 1, argv + 1);
    if (argc > 1 && strcmp(argv[1], "life") == 0)
        return run_life_command(argc - 1, argv + 1, run_life_window);
    return usage_error(NULL, "this program is started by 'myriad view' and 'myriad life'");
}
