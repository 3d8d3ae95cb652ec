// What the pack target shares with the test that draws damaged packs.
#pragma once

#include "pack/format.h"

// Makes every checksum in the bytes of a pack match again, as far as its spans lie within them.
void reseal_pack(uint8_t *data, size_t size);

// Decodes every page and image, and aborts unless shaders could safely follow all the numbers in those that decode.
bool check_pack(const pack *source, myr_error *error);
