// Four floats at a time, in the compiler's portable vectors.
#pragma once

#include "base/maths.h"

// For the hottest functions: a second copy for processors with AVX2. Both give the same bits, as neither contracts.
#if defined(__x86_64__) && !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__) && !defined(__clang__)
#define HOT_CLONES __attribute__((target_clones("arch=x86-64-v3", "default"), flatten))
#define HAS_HOT_CLONES 1
#else
#define HOT_CLONES
#define HAS_HOT_CLONES 0
#endif

#define ALWAYS_INLINE static inline __attribute__((always_inline))
#define UNROLL _Pragma("GCC unroll 4")

typedef float lanes __attribute__((vector_size(16)));
typedef int32_t lane_bits __attribute__((vector_size(16))); // what comparisons give

// A point or direction, with zero in the last lane.
static inline lanes lanes_from(vec3 a)
{
    return (lanes){a.x, a.y, a.z, 0};
}

static inline lanes lanes_all(float value)
{
    return (lanes){value, value, value, value};
}

static inline lanes lanes_select(lane_bits chosen, lanes a, lanes b)
{
    return (lanes)((chosen & (lane_bits)a) | (~chosen & (lane_bits)b));
}

static inline lanes lanes_min(lanes a, lanes b)
{
    return lanes_select(a < b, a, b);
}

static inline lane_bits lane_bits_min(lane_bits a, lane_bits b)
{
    return (a & (a < b)) | (b & ~(a < b));
}

static inline float lanes_sum(lanes a)
{
    a += __builtin_shufflevector(a, a, 2, 3, 0, 1);
    return a[0] + a[1];
}

// The sum of each, in its lane.
static inline lanes lanes_sums(lanes a, lanes b, lanes c, lanes d)
{
    lanes ab = __builtin_shufflevector(a, b, 0, 4, 1, 5) + __builtin_shufflevector(a, b, 2, 6, 3, 7);
    lanes cd = __builtin_shufflevector(c, d, 0, 4, 1, 5) + __builtin_shufflevector(c, d, 2, 6, 3, 7);
    return __builtin_shufflevector(ab, cd, 0, 1, 4, 5) + __builtin_shufflevector(ab, cd, 2, 3, 6, 7);
}

// Bit i is set if lane i is.
static inline uint32_t lanes_mask(lane_bits a)
{
#ifdef __SSE__
    return (uint32_t)__builtin_ia32_movmskps((lanes)a);
#else
    a &= (lane_bits){1, 2, 4, 8};
    return (uint32_t)(a[0] | a[1] | a[2] | a[3]);
#endif
}

static inline float lanes_dot(lanes a, lanes b)
{
    return lanes_sum(a * b);
}

// (y, z, x)
static inline lanes lanes_turn(lanes a)
{
    return __builtin_shufflevector(a, a, 1, 2, 0, 3);
}

static inline lanes lanes_cross(lanes a, lanes b)
{
    return lanes_turn(a * lanes_turn(b) - lanes_turn(a) * b);
}
