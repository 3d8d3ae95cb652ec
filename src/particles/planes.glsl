// Additive light, summed in fixed point so that the order does not matter. Define PLANES_BINDING first.
//
// One 64-bit atomic adds all three channels, of 21 bits each. It returns what was there, so the rare add that carries
// out of a channel knows it, and counts the carry in a second plane. No sum can overflow.
UPDATE_ARRAY(PLANES_BINDING, uint64_t, fine_plane);
UPDATE_ARRAY(PLANES_BINDING + 1, uint, carry_plane); // red, green, blue, and a bit for each that is past all range

const uint CHANNEL_BITS = 21, CHANNEL_MASK = (1u << CHANNEL_BITS) - 1;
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

// Marks follow the pixels of the first plane. The second is only read, and emptied again, where they are set.
uint mark_index(uint index)
{
    return (view.width + 1 & ~1u) * (view.height + 1 & ~1u) + index / PIXELS_PER_MARK;
}

void deposit(uint index, uvec3 quanta)
{
    uint64_t word = quanta.r + (uint64_t(quanta.g) << CHANNEL_BITS) + (uint64_t(quanta.b) << 2 * CHANNEL_BITS);
    uvec3 carries = channels_of(atomicAdd(fine_plane[index], word)) + quanta;
    if ((carries.r | carries.g | carries.b) <= CHANNEL_MASK)
        return;
    fine_plane[mark_index(index)] = 1;
    carries.r >>= CHANNEL_BITS;
    carries.g = carries.g + carries.r >> CHANNEL_BITS;
    carries.b = carries.b + carries.g >> CHANNEL_BITS;
    for (uint channel = 0; channel < 3; channel++)
        if (carries[channel] != 0 && atomicAdd(carry_plane[4 * index + channel], carries[channel]) >= 1u << 31)
            atomicOr(carry_plane[4 * index + 3], 1u << channel);
}

vec3 withdraw(uint index)
{
    vec3 quanta = vec3(channels_of(fine_plane[index]));
    uvec4 carries = uvec4(0);
    if (fine_plane[mark_index(index)] != 0) [[unroll]]
        for (uint word = 0; word < 4; word++) {
            carries[word] = carry_plane[4 * index + word];
            carry_plane[4 * index + word] = 0;
        }
    // Each carry also went into the next channel.
    quanta += vec3(carries) * (1u << CHANNEL_BITS) - vec3(0, carries.rg);
    return mix(clamp(quanta / QUANTA, 0.0, BRIGHTEST), vec3(BRIGHTEST), bvec3(carries.a & uvec3(1, 2, 4)));
}
