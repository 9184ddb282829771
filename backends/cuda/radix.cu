#include "backends/cuda/radix.h"

#include "backends/cuda/radix_nans.cuh"

#include <algorithm>
#include <cub/device/device_radix_sort.cuh>

template <typename T> static T *address(span place)
{
    return place.memory ? reinterpret_cast<T *>(static_cast<char *>(place.memory) + place.offset)
                        : nullptr;
}

template <typename Key> static cudaError_t sort_as(key_sort *sort, cudaStream_t stream)
{
    cub::DoubleBuffer<Key> keys(address<Key>(sort->keys[0]), address<Key>(sort->keys[1]));
    cub::DoubleBuffer<uint32_t> positions(address<uint32_t>(sort->positions[0]),
                                          address<uint32_t>(sort->positions[1]));
    void *workspace = address<char>(sort->workspace);
    const cudaError_t result =
        positions.Current()
            ? cub::DeviceRadixSort::SortPairs(workspace, sort->workspace_bytes, keys, positions,
                                              sort->count, 0, sort->bits, stream)
            : cub::DeviceRadixSort::SortKeys(workspace, sort->workspace_bytes, keys, sort->count, 0,
                                             sort->bits, stream);
    sort->sorted_side = keys.selector;
    return result;
}

template <typename T> static cudaError_t sort_numbers(key_sort *sort, cudaStream_t stream)
{
    return cub::DeviceRadixSort::SortKeys(address<char>(sort->workspace), sort->workspace_bytes,
                                          address<T>(sort->numbers), address<T>(sort->keys[0]),
                                          sort->count, 0, 8 * (int)sizeof(T), stream);
}

template <typename T> static cudaError_t sort_floats(key_sort *sort, cudaStream_t stream)
{
    const cudaError_t result = sort_numbers<T>(sort, stream);
    sort->workspace_bytes = std::max(sort->workspace_bytes, nans::workspace_bytes<T>(sort->count));
    if (result != cudaSuccess || !sort->workspace.memory)
        return result;
    return nans::put_last(address<T>(sort->numbers), address<T>(sort->keys[0]), sort->count,
                          address<char>(sort->workspace), stream);
}

cudaError_t radix_sort_keys(key_sort *sort, cudaStream_t stream)
{
    const bool is_narrow = sort->key_size == sizeof(uint32_t);
    if (sort->numbers.memory && sort->are_floats)
        return is_narrow ? sort_floats<float>(sort, stream) : sort_floats<double>(sort, stream);
    if (sort->numbers.memory)
        return is_narrow ? sort_numbers<int32_t>(sort, stream)
                         : sort_numbers<int64_t>(sort, stream);
    return is_narrow ? sort_as<uint32_t>(sort, stream) : sort_as<uint64_t>(sort, stream);
}
