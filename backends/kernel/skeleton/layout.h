/* What the host and the kernels must agree on. The includer defines k_word, of 64 unsigned bits.
 *
 * A kernel's parameters are the memory of each operand that has some, in the order of the code,
 * and then its arguments: a k_grid, a k_axis for each axis, the offset and strides of each operand,
 * and two words for each scalar. */
#ifndef K_LAYOUT_H
#define K_LAYOUT_H

/* A cell of pinned host memory holds a word of 32 bits, and a one above it. One store writes both,
 * so the host can trust any cell that is not zero. */
#define K_CELL(word) ((k_word)1 << 32 | (word))

/* Once all its work is done, a kernel with one result copies `count` words to cells. CUDA only. */
struct k_echo {
    k_word words, cells, count;
    k_word
        fences; /* it has other outputs; reading the words back shows only that they are stored */
};

struct k_grid {
    k_word first_group;
    k_word kept_steps, reduced_steps, chunk, block;
    /* A thread's number holds its lane and its place among the group's kept steps as bit fields. */
    k_word lane_bits, lane_shift, keeper_shift;
    struct k_echo echo;
};

/* n / steps is (high(n * magic) + n) >> shift, for any index n. */
struct k_axis {
    k_word extent, steps, magic, shift;
};

#endif
