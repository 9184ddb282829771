/* Each block takes its share of the rows, a stage at a time through shared memory. Its threads form
 * teams that take turns at the rows, and a team has a thread for each tile of the result. A second
 * kernel adds up the blocks' results. */
#include "backends/cuda/library/deep.h"

#include <algorithm>
#include <cuda_pipeline.h>

namespace
{

constexpr int GROUP = 256, GROUPS_PER_UNIT = 2, WARP = 32;
constexpr int QUAD = 4, SIDE = 2 * QUAD; /* of a tile */
constexpr int STAGE_FLOATS = 6144;

struct plan {
    deep_product product;
    bool is_symmetric;    /* x is y: it is read once, and only a triangle of tiles is computed */
    int x_tiles, y_tiles; /* along each side */
    int team_size, teams;
    int stage_rows;
};

struct tile {
    int x, y;
};

__device__ tile tile_of(const plan &plan, int member)
{
    if (!plan.is_symmetric)
        return {member / plan.y_tiles, member % plan.y_tiles};
    int x = 0;
    while (member > x)
        member -= ++x;
    return {x, member};
}

/* A tile has a quad in each half of the columns, so that neighbours read different banks. */
__device__ int column_of(int tile, int tiles, int i)
{
    return (i / QUAD * tiles + tile) * QUAD + i % QUAD;
}

template <int LENGTH>
__device__ void fetch_by(float *to, int width, deep_factor from, int64_t first_row, int rows)
{
    const int across = from.columns / LENGTH, step = GROUP / across;
    const int column = (int)threadIdx.x % across * LENGTH, own = (int)threadIdx.x / across;
    for (int row = own; own < step && row < rows; row += step)
        __pipeline_memcpy_async(to + row * width + column,
                                from.first + (first_row + row) * from.stride + column,
                                LENGTH * sizeof(float));
}

/* The padding of a row holds anything, and reaches only results that are not stored. */
__device__ void fetch(float *to, int tiles, deep_factor from, int64_t first_row, int rows)
{
    if ((from.columns | from.stride | (uintptr_t)from.first / sizeof(float)) % QUAD == 0)
        fetch_by<QUAD>(to, tiles * SIDE, from, first_row, rows);
    else
        fetch_by<1>(to, tiles * SIDE, from, first_row, rows);
}

__device__ void read_side(const float *first, int tiles, float (&side)[SIDE])
{
    const float4 low = reinterpret_cast<const float4 *>(first)[0];
    const float4 high = reinterpret_cast<const float4 *>(first)[tiles];
    side[0] = low.x, side[1] = low.y, side[2] = low.z, side[3] = low.w;
    side[4] = high.x, side[5] = high.y, side[6] = high.z, side[7] = high.w;
}

__device__ void accumulate(const plan &plan, const float *xs, const float *ys, int team, int rows,
                           float (&sums)[SIDE][SIDE])
{
#pragma unroll 2
    for (int row = team; row < rows; row += plan.teams) {
        float x[SIDE], y[SIDE];
        read_side(xs + row * plan.x_tiles * SIDE, plan.x_tiles, x);
        read_side(ys + row * plan.y_tiles * SIDE, plan.y_tiles, y);
#pragma unroll
        for (int i = 0; i < SIDE * SIDE; i++)
            sums[i / SIDE][i % SIDE] = fmaf(x[i / SIDE], y[i % SIDE], sums[i / SIDE][i % SIDE]);
    }
}

/* Adds up the teams' sums, as [SIDE * SIDE][team_size], half of each tile at a time. */
__device__ void join_teams(const plan &plan, const float (&sums)[SIDE][SIDE], float *room,
                           float *joined)
{
    constexpr int HALF = SIDE * SIDE / 2, PITCH = GROUP + 1;
#pragma unroll
    for (int half = 0; half < 2; half++) {
#pragma unroll
        for (int i = 0; i < HALF; i++)
            room[i * PITCH + threadIdx.x] = sums[half * SIDE / 2 + i / SIDE][i % SIDE];
        __syncthreads();
        for (int place = (int)threadIdx.x; place < HALF * plan.team_size; place += GROUP) {
            const float *terms = room + place / plan.team_size * PITCH + place % plan.team_size;
            float sum = terms[0];
            for (int team = 1; team < plan.teams; team++)
                sum += terms[team * plan.team_size];
            joined[half * HALF * plan.team_size + place] = sum;
        }
        __syncthreads();
    }
}

__global__ void __launch_bounds__(GROUP, GROUPS_PER_UNIT) multiply(const plan plan)
{
    __shared__ __align__(16) float stages[2 * STAGE_FLOATS];
    const deep_product &product = plan.product;
    const int64_t first = product.rows * blockIdx.x / gridDim.x;
    const int count = (int)(product.rows * (blockIdx.x + 1) / gridDim.x - first);
    const int y_start = plan.is_symmetric ? 0 : plan.stage_rows * plan.x_tiles * SIDE;
    const int team = (int)threadIdx.x / plan.team_size;
    const tile own = tile_of(plan, (int)threadIdx.x % plan.team_size);

    float sums[SIDE][SIDE] = {};
    for (int row = 0, side = 0, ready = 0; row < count || ready > 0; side ^= 1) {
        const int coming = min(plan.stage_rows, count - row);
        float *next = stages + side * STAGE_FLOATS;
        fetch(next, plan.x_tiles, product.x, first + row, coming);
        if (!plan.is_symmetric)
            fetch(next + y_start, plan.y_tiles, product.y, first + row, coming);
        __pipeline_commit();

        const float *stage = stages + (side ^ 1) * STAGE_FLOATS;
        if (team < plan.teams)
            accumulate(plan, stage + own.x * QUAD, stage + y_start + own.y * QUAD, team, ready,
                       sums);
        __pipeline_wait_prior(0);
        __syncthreads();
        row += coming;
        ready = coming;
    }
    join_teams(plan, sums, stages, product.workspace + blockIdx.x * SIDE * SIDE * plan.team_size);
}

/* A block takes a warp's width of results, and its warps take turns at their terms. */
__global__ void join_blocks(const plan plan, int blocks)
{
    __shared__ float parts[WARP][WARP];
    const deep_product &product = plan.product;
    const int place = (int)(blockIdx.x * WARP + threadIdx.x), size = SIDE * SIDE * plan.team_size;
    float sum = 0;
#pragma unroll 8
    for (int block = (int)threadIdx.y; block < blocks; block += WARP)
        sum += product.workspace[block * size + place];
    parts[threadIdx.y][threadIdx.x] = sum;
    __syncthreads();
    if (threadIdx.y > 0)
        return;
    for (int part = 1; part < WARP; part++)
        sum += parts[part][threadIdx.x];

    const tile own = tile_of(plan, place % plan.team_size);
    const int i = column_of(own.x, plan.x_tiles, place / plan.team_size / SIDE);
    const int j = column_of(own.y, plan.y_tiles, place / plan.team_size % SIDE);
    if (i >= product.x.columns || j >= product.y.columns)
        return;
    product.result[i * product.result_stride + j] = sum;
    if (plan.is_symmetric && own.x != own.y)
        product.result[j * product.result_stride + i] = sum;
}

plan plan_for(const deep_product &product)
{
    const deep_factor &x = product.x, &y = product.y;
    plan plan = {product, x.first == y.first && x.columns == y.columns && x.stride == y.stride,
                 (x.columns + SIDE - 1) / SIDE, (y.columns + SIDE - 1) / SIDE};
    plan.team_size =
        plan.is_symmetric ? plan.x_tiles * (plan.x_tiles + 1) / 2 : plan.x_tiles * plan.y_tiles;
    plan.teams = GROUP / plan.team_size;
    const int room = STAGE_FLOATS / SIDE / (plan.x_tiles + (plan.is_symmetric ? 0 : plan.y_tiles));
    plan.stage_rows = room / plan.teams * plan.teams;
    return plan;
}

} // namespace

cudaError_t deep_multiply(deep_product product, int units, cudaStream_t stream)
{
    constexpr int64_t MOST_BLOCKS =
        DEEP_WORKSPACE_BYTES / sizeof(float) / (DEEP_MOST_COLUMNS * DEEP_MOST_COLUMNS);
    const plan plan = plan_for(product);
    const int blocks = (int)std::min(
        {int64_t{units} * GROUPS_PER_UNIT, MOST_BLOCKS, (product.rows - 1) / plan.stage_rows + 1});
    const cudaLaunchConfig_t first = {dim3(blocks), GROUP, 0, stream, nullptr, 0};
    const cudaLaunchConfig_t second = {
        dim3(SIDE * SIDE * plan.team_size / WARP), dim3(WARP, WARP), 0, stream, nullptr, 0};
    const cudaError_t result = cudaLaunchKernelEx(&first, multiply, plan);
    return result == cudaSuccess ? cudaLaunchKernelEx(&second, join_blocks, plan, blocks) : result;
}
