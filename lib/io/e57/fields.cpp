#include "io/e57/fields.hpp"

#include <map>
#include <set>

#include "core/fail.hpp"
#include "core/visit_type.hpp"
#include "io/table/columns.hpp"
#include "io/table/words.hpp"

namespace pointcl::io::e57 {
namespace {

std::string field_name(const std::string& name) {
    static const std::map<std::string, std::string> usual{
        {"colorRed", "red"}, {"colorGreen", "green"},   {"colorBlue", "blue"},
        {"rowIndex", "row"}, {"columnIndex", "column"}, {"returnCount", "number_of_returns"},
    };
    if (const auto found = usual.find(name); found != usual.end()) return found->second;
    std::string words;  // "nor:normalX" becomes "normal_x"
    bool after_lower = false;
    for (const char letter : std::string_view(name).substr(name.find(':') + 1)) {
        const bool upper = letter >= 'A' && letter <= 'Z';
        if (upper && after_lower) words += '_';
        words += upper ? static_cast<char>(letter - 'A' + 'a') : letter;
        after_lower = letter >= 'a' && letter <= 'z';
    }
    return words.empty() ? name : words;
}

Roles find_coordinates(const Scan& scan) {
    using Names = std::array<std::string_view, 4>;
    constexpr Names cartesian{"cartesianX", "cartesianY", "cartesianZ", "cartesianInvalidState"};
    constexpr Names spherical{"sphericalRange", "sphericalAzimuth", "sphericalElevation",
                              "sphericalInvalidState"};
    for (const bool is_spherical : {false, true}) {
        Roles roles{is_spherical};
        for (const std::string_view name : is_spherical ? spherical : cartesian) {
            const auto found = std::ranges::find(scan.streams, name, &Stream::name);
            if (found == scan.streams.end() || found->kind == Stream::Kind::text) break;
            roles.coordinates.push_back(static_cast<std::size_t>(found - scan.streams.begin()));
        }
        if (roles.coordinates.size() >= 3) return roles;
    }
    fail(ErrorCode::invalid_data, "scan {} has neither Cartesian nor spherical coordinates", scan.number);
}

/// All the values that the streams of one field can hold.
class Reach {
public:
    void add(const Stream& stream) {
        ++scans_;
        if (stream.kind != Stream::Kind::integer) {
            (stream.kind == Stream::Kind::floating && stream.bits == 32 ? has_float32_ : has_float64_) = true;
            return;
        }
        // By the bits, not the stated maximum, so that no stored value can wrap around.
        const auto minimum = static_cast<double>(stream.minimum);
        least_ = std::min(least_, minimum);
        most_ = std::max(most_, minimum + (std::ldexp(1, static_cast<int>(stream.bits)) - 1));
        if (stream.bits > 32) most_ = INFINITY;  // the sum may have been rounded
    }

    [[nodiscard]] std::size_t scans() const { return scans_; }

    [[nodiscard]] DataType type() const {
        using enum DataType;
        if (has_float32_ || has_float64_)
            return has_float64_ || std::max(-least_, most_) > 0x1p24 ? float64 : float32;
        for (const DataType type : {uint8, int8, uint16, int16, uint32, int32}) {
            const bool holds = visit_type(type, [&](auto zero) {
                using Limits = std::numeric_limits<decltype(zero)>;
                return least_ >= static_cast<double>(Limits::lowest()) &&
                       most_ <= static_cast<double>(Limits::max());
            });
            if (holds) return type;
        }
        return int64;
    }

private:
    std::size_t scans_ = 0;
    bool has_float32_ = false;
    bool has_float64_ = false;
    double least_ = 0;
    double most_ = 0;
};

}  // namespace

Table make_table(std::vector<Scan>& scans, const ReadOptions& options) {
    Table table;
    std::map<std::string, std::size_t> places;
    std::vector<Reach> reaches;
    std::set<std::string> texts;
    for (Scan& scan : scans) {
        Roles& roles = table.roles.emplace_back(find_coordinates(scan));
        UniqueNames names;
        names.claim(std::string(scan_number_name));
        for (std::size_t i = 0; i < scan.streams.size() && !options.coordinates_only; ++i) {
            Stream& stream = scan.streams[i];
            if (stream.kind == Stream::Kind::text) texts.insert(excerpt(stream.name));
            if (stream.kind == Stream::Kind::text || std::ranges::count(roles.coordinates, i) > 0) continue;
            const bool is_return = stream.name == "returnIndex" && stream.kind == Stream::Kind::integer &&
                                   stream.minimum < INT64_MAX;
            if (is_return) ++stream.minimum;
            const std::string name = names.claim(is_return ? "return_number" : field_name(stream.name));
            const auto [place, is_new] = places.emplace(name, places.size());
            if (is_new) {
                require_few_fields(places.size());
                table.fields.push_back({name});
                reaches.emplace_back();
            }
            reaches[place->second].add(stream);
            roles.feeds.push_back({i, place->second});
        }
    }
    for (const std::string& name : texts)
        options.warn(fmt::format("field '{}' holds text, which is not read", name));
    for (std::size_t i = 0; i < reaches.size(); ++i) {
        table.fields[i].type = reaches[i].type();
        if (reaches[i].scans() == scans.size()) continue;
        options.warn(fmt::format("only {} of {} scans have '{}'; the others get 0", reaches[i].scans(),
                                 scans.size(), excerpt(table.fields[i].name)));
    }
    return table;
}

}  // namespace pointcl::io::e57
