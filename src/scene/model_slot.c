#include "scene/model_slot.h"

#include <stdatomic.h>

const pack empty_pack = {.name = "the model"};

struct shared_pack {
    pack *opened;
    atomic_uint holders;
};

shared_pack *shared_pack_create(pack *opened, myr_error *error)
{
    shared_pack *shared;
    if (!ALLOCATE(shared, 1, error)) {
        pack_close(opened);
        return NULL;
    }
    shared->opened = opened;
    atomic_init(&shared->holders, 1);
    return shared;
}

shared_pack *shared_pack_hold(shared_pack *shared)
{
    if (shared)
        atomic_fetch_add(&shared->holders, 1);
    return shared;
}

void shared_pack_release(shared_pack *shared)
{
    if (!shared || atomic_fetch_sub(&shared->holders, 1) > 1)
        return;
    pack_close(shared->opened);
    free(shared);
}
