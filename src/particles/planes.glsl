// Additive light, summed in fixed point so that the order does not matter. Define PLANES_BINDING first.
//
// One 64-bit atomic adds all three channels, of 21 bits each. It returns what was there, so the rare add that carries
// out of a channel knows it, and counts the carry in a second plane. No sum can overflow. The top bit marks the pixels
// that have carries. Both planes are emptied as they are read, which saves a pass.
UPDATE_ARRAY(PLANES_BINDING, uint64_t, fine_plane);
UPDATE_ARRAY(PLANES_BINDING + 1, uint, carry_plane); // red, green, blue, and how often each of those has wrapped

const uint CHANNEL_BITS = 21, CHANNEL_MASK = (1u << CHANNEL_BITS) - 1;
const uint WRAP_BITS = 10;
const uint64_t HAS_CARRIES = 1ul << 63;
const float QUANTA = 65536, BRIGHTEST = 65000; // quanta in a radiance of 1

// Blocks of 2x2 pixels are 32 bytes, which is what a GPU's memory works on at once.
uint plane_index(uvec2 pixel)
{
    return ((pixel.y >> 1) * (view.width + 1 >> 1) + (pixel.x >> 1)) * 4 + (pixel.y & 1) * 2 + (pixel.x & 1);
}

// With `rounding` spread evenly from 0 to 1, light that is fainter than a quantum still adds up.
uvec3 to_quanta(vec3 light, float rounding)
{
    return uvec3(min(light, BRIGHTEST) * QUANTA + rounding);
}

uvec3 channels_of(uint64_t word)
{
    return uvec3(word, word >> CHANNEL_BITS, word >> 2 * CHANNEL_BITS) & CHANNEL_MASK;
}

void deposit(uint index, uvec3 quanta)
{
    uint64_t word = quanta.r + (uint64_t(quanta.g) << CHANNEL_BITS) + (uint64_t(quanta.b) << 2 * CHANNEL_BITS);
    uint64_t before = atomicAdd(fine_plane[index], word);
    uvec3 carries = channels_of(before) + quanta;
    if ((carries.r | carries.g | carries.b) <= CHANNEL_MASK)
        return;
    carries.r >>= CHANNEL_BITS;
    carries.g = carries.g + carries.r >> CHANNEL_BITS;
    carries.b = carries.b + carries.g >> CHANNEL_BITS;
    // Blue carries into the mark, so whoever may have flipped it sets it again.
    if (before < HAS_CARRIES || carries.b != 0)
        atomicOr(fine_plane[index], HAS_CARRIES);
    for (uint channel = 0; channel < 3; channel++)
        if (carries[channel] != 0 && atomicAdd(carry_plane[4 * index + channel], carries[channel]) > ~carries[channel])
            atomicAdd(carry_plane[4 * index + 3], 1u << WRAP_BITS * channel);
}

vec3 withdraw(uint index)
{
    uint64_t word = fine_plane[index];
    vec3 quanta = vec3(channels_of(word));
    if (word != 0)
        fine_plane[index] = 0;
    if (word >= HAS_CARRIES) {
        uvec4 counts;
        [[unroll]] for (uint i = 0; i < 4; i++) {
            counts[i] = carry_plane[4 * index + i];
            carry_plane[4 * index + i] = 0;
        }
        uvec3 wraps = uvec3(counts.a) >> uvec3(0, 1, 2) * WRAP_BITS & (1u << WRAP_BITS) - 1;
        i64vec3 carries = i64vec3(counts.rgb) + (i64vec3(wraps) << 32);
        // Each carry also went into the next channel.
        quanta += vec3((carries << CHANNEL_BITS) - i64vec3(0, carries.rg));
    }
    return clamp(quanta / QUANTA, 0.0, BRIGHTEST);
}
