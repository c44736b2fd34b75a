#include "survey/coverage/tally.hpp"

#include <sstream>

#include <fmt/ranges.h>
#include <xxhash.h>
#include <cereal/archives/portable_binary.hpp>
#include <cereal/types/array.hpp>
#include <cereal/types/string.hpp>

#include "core/fail.hpp"

namespace pointcl::survey {
namespace {

constexpr std::string_view format_name = "pointcl-tally 1";

/// The first line, which vouches for the rest.
std::string heading_for(std::string_view body) {
    return fmt::format("{} {:016x}\n", format_name, XXH3_64bits(body.data(), body.size()));
}

std::istringstream body_of(const std::string& tally, const Input& input) {
    std::string body = tally.substr(std::min(tally.size(), heading_for({}).size()));
    if (!tally.starts_with(heading_for(body))) {
        fail(ErrorCode::invalid_data, "coverage: the tally of {} is damaged, or is not a {}",
             input.path.string(), format_name);
    }
    return std::istringstream(std::move(body));
}

}  // namespace

std::string tally_signature(const Job& job, const CoverageOptions& options, bool with_raster) {
    return fmt::format("{}", std::tuple(options.spacing, options.k, options.boundary.filename().string(),
                                        options.regions.filename().string(), job.unit, with_raster));
}

std::string write_tally(Run& run, const std::string& signature, const JudgeState& state) {
    const Input& input = *run.targets().front();
    const Extent& extent = input.extent;
    std::ostringstream body;
    TallyWriter tally(body);
    tally(signature, input.path.filename().string(), input.points, std::uint64_t{extent.valid_points},
          extent.box.min, extent.box.max, state.anchor, static_cast<bool>(state.write));
    if (state.write) state.write(tally);
    return heading_for(body.view()).append(body.view());
}

void read_tallies(Run& run, const std::string& signature, const TallyOf& tally_of,
                  const std::function<void(const PointView&, TallyReader&)>& add) {
    for (Input& input : run.inputs) {
        Cloud first;
        Batches(input, run.read_options(false)).add_to(first, 1);
        input.layout = first.select({});
        input.is_empty = first.size() == 0;
    }
    run.agree_on_units();
    run.monitor.expect(run.inputs.size());
    for (Input& input : run.inputs) {
        std::istringstream body = body_of(tally_of(input.number), input);
        TallyReader tally(body);
        std::string made_for, name;
        std::uint64_t valid_points = 0;
        Vector3 anchor{};
        bool has_state = false;
        tally(made_for, name, input.points, valid_points, input.extent.box.min, input.extent.box.max, anchor,
              has_state);
        if (made_for != signature || name != input.path.filename().string()) {
            fail(ErrorCode::invalid_argument, "coverage: the tally of {} was made {}", input.path.string(),
                 made_for != signature ? "with other options or outputs" : "for " + name);
        }
        input.extent.valid_points = valid_points;
        if (has_state) run.monitor.timed("judge", [&] { add(PointView(anchor), tally); });
        run.count(input);
        run.monitor.advance(1);
    }
}

}  // namespace pointcl::survey
