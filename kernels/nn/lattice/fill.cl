// Sets 32-bit values to one pattern, a block of 8 at a time. The buffer holds whole blocks.

__kernel void fill_blocks(uint blocks, uint pattern, __global uint8* values) {
    if (get_global_id(0) < blocks) values[get_global_id(0)] = pattern;
}
