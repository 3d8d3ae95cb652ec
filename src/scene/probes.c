#include "scene/probes.h"

void scene_probes_free(scene_probes *probes)
{
    (void)probes;
}
