// Light as a polynomial of the second degree in the direction (Ramamoorthi and Hanrahan, "An Efficient Representation
// for Irradiance Environment Maps", 2001).
#define harmonics float[HARMONIC_TERMS]

harmonics harmonic_basis(vec3 d)
{
    return harmonics(1, d.x, d.y, d.z, d.x * d.y, d.y * d.z, d.z * d.x, d.x * d.x - d.z * d.z, 3 * d.y * d.y - 1);
}

// From the mean of radiance times a term of the basis to that term of the irradiance over pi.
const harmonics IRRADIANCE_FACTORS = harmonics(1, 2, 2, 2, 3.75, 3.75, 3.75, 0.9375, 0.3125);

// The upper halves of four floats, which keep their range and unpack in one operation each.
uvec2 pack_term(vec4 term)
{
    uvec4 bits = floatBitsToUint(term) + 0x8000;
    return bits.xz >> 16 | bits.yw & 0xffff0000u;
}

vec4 unpack_term(uvec2 words)
{
    return uintBitsToFloat(uvec4(words.x << 16, words.x & 0xffff0000u, words.y << 16, words.y & 0xffff0000u));
}
