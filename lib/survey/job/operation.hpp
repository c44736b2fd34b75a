#pragma once

#include <functional>
#include <optional>

#include <pointcl/survey.hpp>

namespace pointcl::survey {

using Path = std::filesystem::path;

/// Values for each point, in several columns.
using Columns = std::vector<Field>;

/// Which other points decide a point's result.
enum class Scope {
    nearest,  ///< The k nearest.
    ball,     ///< How many lie within `length`.
    voxel,    ///< Those in its voxel, whose side is `length`.
};

/// What a point file gets.
enum class Effect { add_fields, classify_flagged, drop_flagged, keep_flagged };

/// Points as lengths.
struct Question {
    PointView points;
    std::optional<PointView> queries;  ///< By default the points themselves.
    Vector3 scale{1, 1, 1};            ///< What the files' coordinates were multiplied by.

    [[nodiscard]] std::size_t size() const { return queries.value_or(points).size(); }
};

/// The count, mean and spread of values.
struct Moments {
    double count = 0;
    double mean = 0;
    double squares = 0;  ///< The sum of the squared differences from the mean.

    /// Leaves out what is not finite.
    static Moments of(std::span<const float> values);
    void add(const Moments& other);
};

class CellWork;
class Run;

/// All that a job needs to know about what it computes.
struct Operation {
    std::string signature;         ///< Differs between operations whose outputs differ.
    std::vector<Path> references;  ///< If any, they are searched in place of the inputs.

    bool needs_inputs = true;
    bool needs_device = true;
    bool needs_index = true;  ///< If not, the operation's own code gives the results.
    /// Of the memory limit, for an operation that fills any budget. With 0 the device counts with the points.
    double device_share = 0;
    Scope scope = Scope::nearest;
    std::size_t k = 0;
    double length = 0;
    bool distinct = false;  ///< Coincident points count once.

    Columns columns;  ///< Without values.
    /// Gives an array for each column. Thinning needs none.
    std::function<std::vector<Array>(const Index&, const Question&)> search;
    /// With Scope::ball: the one column's value for a ball of that many points, its centre included.
    std::function<double(std::int64_t)> of_count;
    CellWork* cell_work = nullptr;  ///< In place of a search. Such an operation always works in tiles.
    bool zero_is_final = false;     ///< No further point can change a result of 0.
    bool gives_rows = false;        ///< The first column holds rows of the searched points.
    bool counts_duplicates = false;

    /// Turns the columns into what users get, if that differs.
    std::function<Columns(const Columns&, const Moments&)> present;
    bool needs_moments = false;  ///< Of the first column, over the whole survey.
    /// Sees, and may change, what `present` gave. It gets batches in order, with the files' own coordinates.
    std::function<void(Run&, const PointView&, Columns&)> revise;
    /// Follows the last batch of the whole survey, before any page is written.
    std::function<void(Run&)> conclude;
    Effect effect = Effect::add_fields;
    /// The last column holds int32 codes. Under the name `classification` they fill the LAS field.
    bool gives_classes = false;
    /// Empty, or the column that each output gets as a table.
    std::vector<std::size_t> tables;
    bool last_stands_alone = false;  ///< A .npy gets the last column, and not all of them side by side.

    std::string title;  ///< Of pictures and pages; by default the inputs' names.
    std::string description;
    std::string unit;  ///< With {} for the unit of length.
    bool has_picture = false;
    bool high_is_thin = false;
    bool diverging = false;          ///< Its colours run both ways from zero.
    std::optional<double> required;  ///< Where a page's threshold starts.

    [[nodiscard]] bool is_self() const { return references.empty(); }
    [[nodiscard]] std::size_t row_bytes() const;
};

Operation density_operation(const DensityOptions& options);

struct Answers {
    Columns columns;
    std::vector<std::uint8_t> duplicates;  ///< If the operation counts them.
    std::vector<float> reach;              ///< Each query's k-th distance, if asked for.
    Vector3 origin{};                      ///< What the points were rounded about.
};

Answers answer(const Operation& operation, const Context& context, const Question& question, bool with_reach);

inline std::size_t width_of(const Field& field) {
    return field.components * size_of(field.type);
}

/// Fills a column with an array of its type.
void download(const Array& array, Field& column);

/// One component of a column, as a field of its own.
Field component_of(const Field& column, std::size_t component, std::string name);

/// A copy of some consecutive rows.
Columns rows_of(const Columns& fields, std::size_t first, std::size_t rows);

/// Columns of that many rows, which hold what an invalid point gets.
Columns missing_rows(Columns layout, std::size_t rows);

}  // namespace pointcl::survey
