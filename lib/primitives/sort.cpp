#include "primitives/sort.hpp"

#include "core/fail.hpp"
#include "runtime/array.hpp"

namespace pointcl {

void sort_pairs(Runtime& runtime, Pairs& pairs, SortMethod method) {
    if (pairs.count < 2) return;
    const bool fits_tile = pairs.count <= bitonic_tile(runtime);
    if (method == SortMethod::bitonic || (method == SortMethod::automatic && fits_tile)) {
        bitonic_sort(runtime, pairs);
    } else {
        radix_sort(runtime, pairs);
    }
}

SortedPairs sort_by_key(const Array& keys, const Array& values, const SortOptions& options) {
    const Context& context = context_of(keys);
    require_same_context(context, context_of(values), "sort_by_key");
    const DataType key_type = keys.type();
    const std::size_t count = keys.size();
    if (key_type != DataType::uint32 && key_type != DataType::uint64) {
        fail(ErrorCode::invalid_argument, "sort_by_key: keys must be uint32 or uint64, not {}",
             name_of(key_type));
    }
    if (size_of(values.type()) != 4 || values.size() != count) {
        fail(ErrorCode::invalid_argument, "sort_by_key: {} keys need as many 4-byte values, not {} of {}",
             count, values.size(), name_of(values.type()));
    }
    require_int32_rows(count, "sort_by_key");

    Runtime& runtime = runtime_of(context);
    return runtime.stage("sort", [&] {
        const Program program{"primitives/sort.cl", key_define(key_type)};
        Pairs pairs{runtime.allocate(count * size_of(key_type)), runtime.allocate(count * 4), count, key_type,
                    8 * size_of(key_type)};
        runtime.launch(runtime.kernel(program, "number_keys"), count,
                       {device_buffer(keys), count, pairs.keys, pairs.values});
        sort_pairs(runtime, pairs, options.method);
        runtime.launch(runtime.kernel(program, "fetch_values"), count,
                       {device_buffer(values), count, pairs.values});
        return SortedPairs(make_array({context, key_type, {count}, pairs.keys}),
                           make_array({context, values.type(), {count}, pairs.values}));
    });
}

}  // namespace pointcl
