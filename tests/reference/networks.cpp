#include "reference/networks.hpp"

#include <algorithm>
#include <cmath>
#include <initializer_list>
#include <utility>

#include <fmt/format.h>

namespace reference {
namespace {

using Task = NetworkDesign::Task;

Channels join(std::initializer_list<Channels> parts) {
    Channels all;
    for (const Channels& part : parts) all.insert(all.end(), part.begin(), part.end());
    return all;
}

Channels minus(Channels left, const Channels& right) {
    for (std::size_t c = 0; c < left.size(); ++c) left[c] -= right[c];
    return left;
}

Channels channels_of(const Point& point) {
    return {point.begin(), point.end()};
}

Cloud cloud_of(const Features& rows, std::size_t first = 0) {
    Cloud points;
    for (const Channels& row : rows) points.push_back({row[first], row[first + 1], row[first + 2]});
    return points;
}

Channels maximum(const Features& rows) {
    Channels most(rows.at(0).size(), -infinity);
    for (const Channels& row : rows)
        for (std::size_t c = 0; c < row.size(); ++c) most[c] = std::max(most[c], row[c]);
    return most;
}

Channels weighted_mean(const Features& rows, const std::vector<double>& weights) {
    double total = 0;
    for (const double weight : weights) total += weight;
    Channels mean(rows.at(0).size());
    for (std::size_t r = 0; r < rows.size(); ++r)
        for (std::size_t c = 0; c < mean.size(); ++c) mean[c] += rows[r][c] * weights[r] / total;
    return mean;
}

Channels one_hot(std::size_t index, std::size_t size) {
    Channels row(size);
    row.at(index) = 1;
    return row;
}

Channels log_softmax(Channels row) {
    const double most = std::ranges::max(row);
    double total = 0;
    for (const double value : row) total += std::exp(value - most);
    for (double& value : row) value -= most + std::log(total);
    return row;
}

/// PyTorch's modules, by their names after a prefix.
struct Modules {
    const Tensors& tensors;
    std::string prefix;
    double leak = 0;

    [[nodiscard]] Features linear(const std::string& name, Features rows) const {
        const Tensor& weight = tensors.at(prefix + name + ".weight");
        const auto bias = tensors.find(prefix + name + ".bias");
        for (Channels& row : rows) {
            Channels out(weight.shape[0]);
            for (std::size_t o = 0; o < out.size(); ++o) {
                if (bias != tensors.end()) out[o] = bias->second.values[o];
                for (std::size_t i = 0; i < weight.shape[1]; ++i)
                    out[o] += weight.values[o * weight.shape[1] + i] * row.at(i);
            }
            row = std::move(out);
        }
        return rows;
    }

    /// A linear layer, a batch norm and the activation.
    [[nodiscard]] Features block(const std::string& name, const std::string& norm,
                                 const Features& input) const {
        const auto part = [&](const char* ending) { return tensors.at(prefix + norm + ending).values; };
        const auto scale = part(".weight");
        const auto shift = part(".bias");
        const auto mean = part(".running_mean");
        const auto variance = part(".running_var");
        Features rows = linear(name, input);
        for (Channels& row : rows) {
            for (std::size_t c = 0; c < row.size(); ++c) {
                const double value = (row[c] - mean[c]) / std::sqrt(variance[c] + 1e-5) * scale[c] + shift[c];
                row[c] = value < 0 ? value * leak : value;
            }
        }
        return rows;
    }
};

class PointNet2 {
public:
    PointNet2(const NetworkDesign& design, const Tensors& tensors, Neighborhoods& neighborhoods)
        : design_(design), modules_{tensors, ""}, neighborhoods_(neighborhoods) {}

    Features operator()(const Features& input, std::size_t category) {
        const bool classifies = design_.task == Task::classes;
        std::vector<Set> sets{{cloud_of(input), {}}};
        for (const Channels& row : input)
            sets[0].features.emplace_back(row.begin() + (classifies ? 3 : 0), row.end());
        for (std::size_t level = 0; level < design_.levels.size(); ++level)
            sets.push_back(abstract(level, sets.back()));
        if (!design_.global.empty()) sets.push_back(group_all(sets.size(), sets.back()));

        for (std::size_t p = 0; p < input.size(); ++p) {
            sets[0].features[p] =
                design_.task == Task::parts
                    ? join({one_hot(category, design_.categories), channels_of(sets[0].points[p]), input[p]})
                    : Channels{};
        }
        for (std::size_t level = design_.propagation.size(); level-- > 0;)
            sets[level].features = propagate(level, sets[level], sets[level + 1]);

        Features rows = classifies ? sets.back().features : sets[0].features;
        const std::string stem = classifies ? "fc" : "conv";
        for (std::size_t n = 1; n < design_.head.size(); ++n)
            rows = modules_.block(stem + std::to_string(n), fmt::format("bn{}", n), rows);
        rows = modules_.linear(stem + std::to_string(design_.head.size()), rows);
        for (Channels& row : rows) row = log_softmax(row);
        return rows;
    }

private:
    struct Set {
        Cloud points;
        Features features;
    };

    /// `kind` is "mlp_convs" or "conv_blocks.S", and `norms` is its twin.
    [[nodiscard]] Features mlp(const std::string& module, const Widths& widths, Features rows,
                               const std::string& kind = "mlp_convs",
                               const std::string& norms = "mlp_bns") const {
        for (std::size_t j = 0; j < widths.size(); ++j)
            rows = modules_.block(fmt::format("{}.{}.{}", module, kind, j),
                                  fmt::format("{}.{}.{}", module, norms, j), rows);
        return rows;
    }

    Set abstract(std::size_t level, const Set& fine) {
        const auto& [count, scales] = design_.levels[level];
        const std::string module = fmt::format("sa{}", level + 1);
        const bool multi_scale = scales.size() > 1;
        const Rows centres = neighborhoods_.centres(level, fine.points, std::min(count, fine.points.size()));
        Set coarse{{}, Features(centres.size())};
        for (const std::int32_t centre : centres) coarse.points.push_back(fine.points.at(centre));
        for (std::size_t s = 0; s < scales.size(); ++s) {
            const std::vector<Rows> balls = neighborhoods_.balls(level, fine.points, centres, scales[s]);
            for (std::size_t c = 0; c < centres.size(); ++c) {
                Features edges;
                for (const std::int32_t row : balls[c]) {
                    const Channels offset =
                        minus(channels_of(fine.points.at(row)), channels_of(coarse.points[c]));
                    edges.push_back(multi_scale ? join({fine.features[row], offset})
                                                : join({offset, fine.features[row]}));
                }
                edges = multi_scale ? mlp(module, scales[s].widths, edges, fmt::format("conv_blocks.{}", s),
                                          fmt::format("bn_blocks.{}", s))
                                    : mlp(module, scales[s].widths, edges);
                coarse.features[c] = join({coarse.features[c], maximum(edges)});
            }
        }
        return coarse;
    }

    [[nodiscard]] Set group_all(std::size_t number, const Set& fine) const {
        Features rows;
        for (std::size_t p = 0; p < fine.points.size(); ++p)
            rows.push_back(join({channels_of(fine.points[p]), fine.features[p]}));
        return {{Point{}}, {maximum(mlp(fmt::format("sa{}", number), design_.global, rows))}};
    }

    Features propagate(std::size_t level, const Set& fine, const Set& coarse) {
        const std::vector<Rows> sources = coarse.points.size() == 1
                                              ? std::vector(fine.points.size(), Rows{0})
                                              : neighborhoods_.sources(level, fine.points, coarse.points);
        Features rows;
        for (std::size_t p = 0; p < fine.points.size(); ++p) {
            Features near;
            std::vector<double> weights;
            for (const std::int32_t row : sources[p]) {
                if (row < 0) continue;
                near.push_back(coarse.features.at(row));
                weights.push_back(1 / (std::pow(distance(fine.points[p], coarse.points[row]), 2) + 1e-8));
            }
            rows.push_back(join({fine.features[p], weighted_mean(near, weights)}));
        }
        return mlp(fmt::format("fp{}", level + 1), design_.propagation[level], rows);
    }

    const NetworkDesign& design_;
    Modules modules_;
    Neighborhoods& neighborhoods_;
};

class Dgcnn {
public:
    Dgcnn(const NetworkDesign& design, const Tensors& tensors, Neighborhoods& neighborhoods)
        : design_(design), modules_{tensors, "module.", 0.2}, neighborhoods_(neighborhoods) {}

    Features operator()(const Features& input, std::size_t category) {
        Features features = design_.transform.empty() ? input : transformed(input);
        const Cloud positions = cloud_of(features, design_.graph_channel);
        Features searched;
        for (const Point& position : positions) searched.push_back(channels_of(position));

        Features joined(input.size());
        std::size_t next = 1;
        for (std::size_t stage = 0; stage < design_.stages.size(); ++stage) {
            const std::size_t depth = design_.stages[stage].size();
            features = edge_stage(modules_, next, depth, features,
                                  neighborhoods_.graph(stage, positions, searched, design_.k));
            searched = features;
            next += depth;
            for (std::size_t p = 0; p < joined.size(); ++p) joined[p] = join({joined[p], features[p]});
        }
        const Features global = conv(modules_, next++, joined);

        if (design_.task == Task::classes) {
            Features row{
                join({maximum(global), weighted_mean(global, std::vector<double>(global.size(), 1))})};
            for (std::size_t n = 1; n < design_.head.size(); ++n)
                row = modules_.block(fmt::format("linear{}", n), fmt::format("bn{}", next++), row);
            return modules_.linear(fmt::format("linear{}", design_.head.size()), row);
        }
        Channels shared = maximum(global);
        if (design_.task == Task::parts)
            shared = join({shared, conv(modules_, next++, {one_hot(category, design_.categories)})[0]});
        for (Channels& row : joined) row = join({shared, row});
        for (std::size_t n = 1; n < design_.head.size(); ++n) joined = conv(modules_, next++, joined);
        return modules_.linear(fmt::format("conv{}", next), joined);
    }

private:
    static Features conv(const Modules& modules, std::size_t number, const Features& rows) {
        return modules.block(fmt::format("conv{}.0", number), fmt::format("conv{}.1", number), rows);
    }

    static Features edge_stage(const Modules& modules, std::size_t first, std::size_t depth,
                               const Features& features, const std::vector<Rows>& graph) {
        Features out;
        for (std::size_t p = 0; p < features.size(); ++p) {
            Features edges;
            for (const std::int32_t row : graph[p])
                edges.push_back(join({minus(features.at(row), features[p]), features[p]}));
            for (std::size_t n = first; n < first + depth; ++n) edges = conv(modules, n, edges);
            out.push_back(maximum(edges));
        }
        return out;
    }

    Features transformed(const Features& input) {
        const Modules net{modules_.tensors, modules_.prefix + "transform_net.", modules_.leak};
        const std::vector<Rows> graph = neighborhoods_.graph(0, cloud_of(input), input, design_.k);
        Features row{maximum(conv(net, 3, edge_stage(net, 1, 2, input, graph)))};
        row = net.block("linear2", "bn4", net.block("linear1", "bn3", row));
        const Channels matrix = net.linear("transform", row)[0];
        Features out(input.size(), Channels(3));
        for (std::size_t p = 0; p < input.size(); ++p)
            for (std::size_t cell = 0; cell < 9; ++cell)
                out[p][cell % 3] += input[p][cell / 3] * matrix[cell];
        return out;
    }

    const NetworkDesign& design_;
    Modules modules_;
    Neighborhoods& neighborhoods_;
};

}  // namespace

Rows Neighborhoods::centres(std::size_t /*level*/, const Cloud& points, std::size_t count) {
    return farthest_points(points, count);
}

std::vector<Rows> Neighborhoods::balls(std::size_t /*level*/, const Cloud& points, const Rows& centres,
                                       const NetworkDesign::Scale& scale) {
    std::vector<Rows> all;
    for (const std::int32_t centre : centres)
        all.push_back(ball(points, points[centre], scale.radius, scale.k));
    return all;
}

std::vector<Rows> Neighborhoods::sources(std::size_t /*level*/, const Cloud& fine, const Cloud& coarse) {
    std::vector<Rows> all;
    for (const Point& point : fine) all.push_back(nearest_rows(coarse, point, 3));
    return all;
}

std::vector<Rows> Neighborhoods::graph(std::size_t /*stage*/, const Cloud& /*positions*/,
                                       const Features& features, std::size_t k) {
    std::vector<Rows> all(features.size());
    for (std::size_t p = 0; p < features.size(); ++p) {
        std::vector<std::pair<double, std::int32_t>> order;
        for (std::size_t row = 0; row < features.size(); ++row) {
            double squared = 0;
            for (const double gap : minus(features[row], features[p])) squared += gap * gap;
            order.emplace_back(row == p ? -1 : squared, row);
        }
        std::ranges::sort(order);
        for (std::size_t i = 0; i < std::min(k, order.size()); ++i) all[p].push_back(order[i].second);
    }
    return all;
}

Features forward(const NetworkDesign& design, const Tensors& tensors, const Features& input,
                 std::size_t category, Neighborhoods& neighborhoods) {
    if (design.family == NetworkDesign::Family::dgcnn)
        return Dgcnn(design, tensors, neighborhoods)(input, category);
    return PointNet2(design, tensors, neighborhoods)(input, category);
}

}  // namespace reference
