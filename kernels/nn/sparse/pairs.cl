// Turns a rule book's table into a list of pairs (input row, output row), which ascend by tap and then by
// output. starts[tap * blocks + block] is the first pair of that tap in that block of outputs.

// For kernels with a work-item for each tap of each block. Neighbouring ones read the same rows of the table.
#define TAKE_LIST                                                 \
    const uint blocks = (outputs + block_rows - 1) / block_rows;  \
    const uint tap = (uint)get_global_id(0) % taps;               \
    const uint block = (uint)get_global_id(0) / taps;             \
    const uint list = tap * blocks + block;                       \
    if (block >= blocks) return

__kernel void count_pairs(__global const int* table, uint outputs, uint taps, uint block_rows,
                          __global uint* counts) {
    TAKE_LIST;
    const size_t end = (size_t)min(outputs, (block + 1) * block_rows) * taps;
    uint count = 0;
    for (size_t slot = (size_t)block * block_rows * taps + tap; slot < end; slot += taps) count += table[slot] >= 0;
    counts[list] = count;
    if (list == 0) counts[taps * blocks] = 0;
}

__kernel void list_pairs(__global const int* table, uint outputs, uint taps, uint block_rows,
                         __global const uint* starts, __global uint2* pairs) {
    TAKE_LIST;
    const uint end = starts[list + 1];
    // Without a branch: the next pair overwrites an empty tap.
    for (uint next = starts[list], output = block * block_rows; next < end; ++output) {
        const int input = table[(size_t)output * taps + tap];
        pairs[next] = (uint2)(input, output);
        next += input >= 0;
    }
}

// The lists of a filter of one site.
__kernel void list_own_rows(uint rows, uint block_rows, __global uint* starts, __global uint2* pairs) {
    const uint row = get_global_id(0);
    if (row >= rows) return;
    pairs[row] = (uint2)(row, row);
    if (row % block_rows == 0) starts[row / block_rows] = row;
    if (row + 1 == rows) starts[row / block_rows + 1] = rows;
}
