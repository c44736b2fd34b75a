#include "pipelines/infer/attributes.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/ranges.h>

#include "core/vectors.hpp"
#include "io/field_key.hpp"
#include "pipelines/infer/common.hpp"

namespace pointcl::survey {
namespace {

using Keys = std::array<std::string_view, 3>;

constexpr float grey = 0.5F;
constexpr double brightest_colour = UINT16_MAX;

/// Three fields, or the three components of one.
struct Vectors {
    std::array<const Field*, 3> fields{};

    [[nodiscard]] std::size_t size() const { return fields[0]->size(); }

    /// What is not finite counts as 0.
    Vector3 operator[](std::size_t row) const {
        Vector3 vector{};
        for (std::size_t i = 0; i < 3; ++i) {
            const double value = fields[i]->value(row, fields[i]->components == 3 ? i : 0);
            vector[i] = std::isfinite(value) ? value : 0;
        }
        return vector;
    }

    template <class Test>
    [[nodiscard]] bool all(const Test& test) const {
        for (std::size_t row = 0; row < size(); ++row) {
            if (!test((*this)[row])) return false;
        }
        return true;
    }
};

bool is_zero(const Vector3& vector) {
    return vector == Vector3{};
}

bool may_be_normal(const Vector3& vector) {
    return is_zero(vector) || std::abs(vectors::length(vector) - 1) < 0.01;
}

bool may_be_colour(const Vector3& vector) {
    return std::ranges::min(vector) >= 0 && std::ranges::max(vector) <= brightest_colour;
}

/// Formats with a fixed place for them leave it at zero when there are none.
std::optional<Vectors> find_filled(const Cloud& cloud, const Keys& keys) {
    Vectors found;
    for (std::size_t i = 0; i < 3; ++i) {
        const auto field = std::ranges::find_if(cloud.fields, [&](const Field& own) {
            return io::field_key(own.name) == keys[i] && own.components == (keys[0] == keys[1] ? 3 : 1);
        });
        if (field == cloud.fields.end()) return {};
        found.fields[i] = &*field;
    }
    return found.all(is_zero) ? std::nullopt : std::optional(found);
}

/// By their names, or else among the columns of a file that names none, as the usual training sets are.
std::optional<Vectors> find_vectors(Run& run, const Cloud& cloud, std::initializer_list<Keys> spellings,
                                    bool are_normals) {
    for (const Keys& keys : spellings) {
        if (const auto found = find_filled(cloud, keys)) return found;
    }
    for (const Keys& keys : {Keys{"column4", "column5", "column6"}, Keys{"column7", "column8", "column9"}}) {
        const auto found = find_filled(cloud, keys);
        if (!found || found->all(may_be_normal) != are_normals) continue;
        if (!are_normals && !found->all(may_be_colour)) continue;
        warn_of_input(run, fmt::format("{} are taken as {}; --columns can name them", fmt::join(keys, ", "),
                                       are_normals ? "normals" : "red, green and blue"));
        return found;
    }
    return {};
}

/// Types say little: many files keep 8 bits in a 16-bit field, and LAS widens them by 256, not 257.
double white_of(const Vectors& colours) {
    const auto are_within = [&](double most) {
        return colours.all([&](const Vector3& colour) { return std::ranges::max(colour) <= most; });
    };
    const DataType type = colours.fields[0]->type;
    if ((type == DataType::float32 || type == DataType::float64) && are_within(1.001)) return 1;
    if (are_within(UINT8_MAX)) return UINT8_MAX;
    const bool is_widened = colours.all([](const Vector3& colour) {
        return std::ranges::all_of(colour, [](double value) { return std::fmod(value, 256) == 0; });
    });
    return is_widened ? 256 * UINT8_MAX : brightest_colour;
}

}  // namespace

std::vector<Triple> colours_of(Run& run, const Cloud& cloud) {
    std::vector<Triple> colours(cloud.size(), {grey, grey, grey});
    const auto found = find_vectors(run, cloud,
                                    {{"red", "green", "blue"},
                                     {"rf", "gf", "bf"},
                                     {"rgb", "rgb", "rgb"},
                                     {"color", "color", "color"},
                                     {"colors", "colors", "colors"}},
                                    false);
    if (!found) {
        warn_of_input(run, "the model takes colours and there are none, so all is grey and labels are worse");
        return colours;
    }
    const double white = white_of(*found);
    for (std::size_t row = 0; row < colours.size(); ++row) {
        std::ranges::transform((*found)[row], colours[row].begin(), [&](double value) {
            return static_cast<float>(std::clamp(value / white, 0.0, 1.0));
        });
    }
    return colours;
}

std::vector<Triple> normals_of(Run& run, const Cloud& cloud) {
    const auto found = find_vectors(run, cloud,
                                    {{"nx", "ny", "nz"},
                                     {"normalx", "normaly", "normalz"},
                                     {"normal", "normal", "normal"},
                                     {"normals", "normals", "normals"}},
                                    true);
    if (!found) return {};
    std::vector<Triple> normals(cloud.size());
    for (std::size_t row = 0; row < normals.size(); ++row) normals[row] = direction_of((*found)[row]);
    return normals;
}

std::vector<Triple> estimate_normals(Run& run, const Samples& samples, const Bulk& bulk, bool is_shape) {
    warn_of_input(run, "the model takes normals and there are none, so they are estimated");
    std::vector<Triple> found(samples.positions.size());
    NormalOptions options;
    options.k = static_cast<int>(std::min<std::size_t>(options.k, bulk.rows.size() - 1));
    if (options.k < 2) return found;
    if (is_shape) options.viewpoint = mean_of(samples.positions, bulk.rows);
    const Index index(run.contexts().front(), PointView(samples.positions));
    const std::vector<float> values = pointcl::normals(index, options).directions().download<float>();
    for (std::size_t i = 0; i < values.size(); ++i) found[i / 3][i % 3] = is_shape ? -values[i] : values[i];
    return found;
}

Triple direction_of(const Vector3& vector) {
    const double size = vectors::length(vector);
    Triple direction{};
    if (!std::isnormal(size)) return direction;
    for (std::size_t axis = 0; axis < 3; ++axis) direction[axis] = static_cast<float>(vector[axis] / size);
    return direction;
}

}  // namespace pointcl::survey
