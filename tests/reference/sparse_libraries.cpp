#include "reference/sparse_libraries.hpp"

#include <algorithm>
#include <cmath>

namespace reference {
namespace {

using Row = std::vector<double>;

std::vector<Site> box(const Site& size) {
    std::vector<Site> sites;
    for (int a = 0; a < size[0]; ++a)
        for (int b = 0; b < size[1]; ++b)
            for (int c = 0; c < size[2]; ++c) sites.push_back({a, b, c});
    return sites;
}

Site spconv_source(Site site, const Site& tap, const SpconvFilter& filter) {
    for (std::size_t axis = 0; axis < 3; ++axis) {
        const int padding =
            filter.is_submanifold ? filter.size[axis] / 2 * filter.dilation : filter.padding[axis];
        site[axis] = site[axis] * filter.stride[axis] - padding + tap[axis] * filter.dilation;
    }
    return site;
}

/// The weight is [out, k, k, k, in].
void spconv_accumulate(Row& sum, const Row& input, const Tensor& weight, const Site& tap,
                       const SpconvFilter& filter) {
    const std::size_t taps = box(filter.size).size();
    const std::size_t flat = (tap[0] * filter.size[1] + tap[1]) * filter.size[2] + tap[2];
    const bool is_pointwise = taps == 1 && filter.stride == Site{1, 1, 1};
    sum.resize(weight.shape[0]);
    for (std::size_t o = 0; o < sum.size(); ++o)
        for (std::size_t i = 0; i < input.size(); ++i)
            sum[o] += input[i] * weight.values.at(is_pointwise ? i * sum.size() + o
                                                               : (o * taps + flat) * input.size() + i);
}

Site minkowski_source(Site site, const Site& tap, int size, int spacing) {
    for (std::size_t axis = 0; axis < 3; ++axis)
        site[axis] += (tap[axis] - (size % 2 ? size / 2 : 0)) * spacing;
    return site;
}

/// The kernel is [V, in, out], or [in, out].
void minkowski_accumulate(Row& sum, const Row& input, const Tensor& kernel, const Site& tap, int size) {
    const std::size_t flat = (tap[2] * size + tap[1]) * size + tap[0];
    for (std::size_t o = 0; o < sum.size(); ++o)
        for (std::size_t i = 0; i < input.size(); ++i)
            sum[o] += input[i] * kernel.values.at((flat * input.size() + i) * sum.size() + o);
}

SparseTensor floored(const SparseTensor& input, int stride, const Row& start) {
    SparseTensor output{.stride = input.stride * stride};
    for (const auto& entry : input.rows) {
        Site site = entry.first;
        for (int& value : site)
            value = static_cast<int>(std::floor(double(value) / output.stride)) * output.stride;
        output.rows[site] = start;
    }
    return output;
}

template <class Change>
SparseTensor each_value(SparseTensor tensor, const Change& change) {
    for (auto& [site, row] : tensor.rows)
        for (std::size_t c = 0; c < row.size(); ++c) row[c] = change(row[c], c, site);
    return tensor;
}

}  // namespace

SparseTensor spconv_convolution(const SparseTensor& input, const Tensor& weight, const SpconvFilter& filter) {
    SparseTensor output{.size = input.size};
    for (std::size_t axis = 0; axis < 3 && !filter.is_submanifold; ++axis) {
        const int span = (filter.size[axis] - 1) * filter.dilation + 1;
        output.size[axis] = (input.size[axis] + 2 * filter.padding[axis] - span) / filter.stride[axis] + 1;
    }
    for (const Site& site : box(output.size)) {
        if (filter.is_submanifold && !input.rows.contains(site)) continue;
        for (const Site& tap : box(filter.size)) {
            const auto source = input.rows.find(spconv_source(site, tap, filter));
            if (source != input.rows.end())
                spconv_accumulate(output.rows[site], source->second, weight, tap, filter);
        }
    }
    return output;
}

SparseTensor spconv_inverse(const SparseTensor& input, const SparseTensor& target, const Tensor& weight,
                            const SpconvFilter& filter) {
    SparseTensor output = target;
    for (auto& [site, row] : output.rows) row.assign(weight.shape[0], 0);
    for (const auto& [site, row] : input.rows) {
        for (const Site& tap : box(filter.size)) {
            const auto sink = output.rows.find(spconv_source(site, tap, filter));
            if (sink != output.rows.end()) spconv_accumulate(sink->second, row, weight, tap, filter);
        }
    }
    return output;
}

SparseTensor minkowski_convolution(const SparseTensor& input, const Tensor& kernel, int size, int stride,
                                   int dilation) {
    SparseTensor output = floored(input, stride, Row(kernel.shape.back()));
    for (auto& [site, row] : output.rows) {
        for (const Site& tap : box({size, size, size})) {
            const auto source = input.rows.find(minkowski_source(site, tap, size, dilation * input.stride));
            if (source != input.rows.end()) minkowski_accumulate(row, source->second, kernel, tap, size);
        }
    }
    return output;
}

SparseTensor minkowski_transposed(const SparseTensor& input, const SparseTensor& target, const Tensor& kernel,
                                  int size) {
    SparseTensor output = floored(target, 1, Row(kernel.shape.back()));
    for (const auto& [site, row] : input.rows) {
        for (const Site& tap : box({size, size, size})) {
            const auto sink = output.rows.find(minkowski_source(site, tap, size, target.stride));
            if (sink != output.rows.end()) minkowski_accumulate(sink->second, row, kernel, tap, size);
        }
    }
    return output;
}

SparseTensor minkowski_max_pool(const SparseTensor& input, int size, int stride) {
    const Row lowest(input.rows.begin()->second.size(), -HUGE_VAL);
    return each_value(floored(input, stride, lowest), [&](double most, std::size_t c, const Site& site) {
        for (const Site& tap : box({size, size, size})) {
            const auto source = input.rows.find(minkowski_source(site, tap, size, input.stride));
            if (source != input.rows.end()) most = std::max(most, source->second[c]);
        }
        return most;
    });
}

SparseTensor torch_linear(SparseTensor input, const Tensor& weight) {
    for (auto& [site, row] : input.rows) {
        Row result(weight.shape[0]);
        for (std::size_t i = 0; i < weight.values.size(); ++i)
            result[i / row.size()] += row[i % row.size()] * weight.values[i];
        row = result;
    }
    return input;
}

SparseTensor with_bias(SparseTensor input, const Tensor& bias) {
    return each_value(std::move(input),
                      [&](double x, std::size_t c, const Site&) { return x + bias.values.at(c); });
}

SparseTensor batch_normed(SparseTensor input, const Tensors& tensors, const std::string& module, double eps) {
    return each_value(std::move(input), [&](double x, std::size_t c, const Site&) {
        const auto part = [&](const char* name) { return tensors.at(module + name).values.at(c); };
        return (x - part(".running_mean")) / std::sqrt(part(".running_var") + eps) * part(".weight") +
               part(".bias");
    });
}

SparseTensor rectified(SparseTensor input, double negative_slope) {
    return each_value(std::move(input),
                      [&](double x, std::size_t, const Site&) { return x < 0 ? x * negative_slope : x; });
}

SparseTensor summed(SparseTensor first, const SparseTensor& second) {
    return each_value(std::move(first), [&](double x, std::size_t c, const Site& site) {
        return x + second.rows.at(site).at(c);
    });
}

SparseTensor joined(SparseTensor first, const SparseTensor& second) {
    for (auto& [site, row] : first.rows)
        row.insert(row.end(), second.rows.at(site).begin(), second.rows.at(site).end());
    return first;
}

}  // namespace reference
