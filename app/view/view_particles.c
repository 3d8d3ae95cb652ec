#include "viewer.h"
void edit_particles(viewer *app)
{
    (void)app;
}
bool write_particles(const viewer *app, json_t *document)
{
    return app && document;
}
