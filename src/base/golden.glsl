// Steps that spread a sequence evenly over 0 to 1, however much of it is taken.
#ifndef MYRIAD_BASE_GOLDEN_GLSL
#define MYRIAD_BASE_GOLDEN_GLSL

const float GOLDEN_RATIO = 0.618034; // less its whole part

// These count in 2^-32, so that sums wrap by themselves. The pair is the plastic number's, for two dimensions.
const uint GOLDEN_WORD = 2654435769u;
const uvec2 PLASTIC_WORDS = uvec2(3242174889u, 2447445414u);

// From 0 to 1, and evenly spread over neighbouring places and over turns.
float lattice_noise(uvec2 place, uint turn, uint offset)
{
    return float(place.x * PLASTIC_WORDS.x + place.y * PLASTIC_WORDS.y + turn * GOLDEN_WORD + offset >> 8) / (1 << 24);
}

#endif
