// What the host and the shaders of the general passes agree on.
#ifndef MYRIAD_COMPUTE_LAYOUT_H
#define MYRIAD_COMPUTE_LAYOUT_H

#define GROUP_THREADS 256u
// Every device runs this many groups along one axis.
#define MAX_GROUPS_ACROSS 32768u

#define SCAN_RUN 16u // values per thread
#define SCAN_BLOCK (GROUP_THREADS * SCAN_RUN)
#define SCAN_SUM_BLOCKS 0u   // writes each block's total
#define SCAN_WITH_TOTALS 1u  // scans each block, after adding up the totals before it
#define SCAN_WITH_OFFSETS 2u // scans each block; the totals are already scanned

#define WORK_LIST_HEADER_BYTES 16u

#define RADIX_BITS 8u // a digit has as many values as a group has threads
#define RADIX_ROUNDS 8u
#define RADIX_BLOCK (GROUP_THREADS * RADIX_ROUNDS)

#define TILE_BIN_SHIFT 4u
#define TILE_BIN_SIDE 16u

// The words of the totals that tile binning works from.
#define TOTAL_PAIRS 0u // and the next: 64 bits
#define TOTAL_ITEMS 2u
#define TOTAL_WORDS 4u

#endif
