#include <atomic>

#include <pointcl/sites.hpp>

#include "nn/lattice/rule_table.hpp"
#include "runtime/array.hpp"

namespace pointcl {
namespace nn {

/// What a rule book and its inverse share. The runtime's stage guards the building of the inverse.
struct BothWays {
    BothWays(Sites from, Sites to, RuleTable table, std::uint64_t count)
        : input(std::move(from)), output(std::move(to)), forward(std::move(table)), pairs(count) {}

    Sites input;
    Sites output;
    RuleTable forward;
    std::uint64_t pairs;
    RuleTable backward{};
    std::atomic<bool> has_backward = false;
};

}  // namespace nn

struct RuleBook::Impl {
    std::shared_ptr<nn::BothWays> both;
    bool is_inverse = false;
};

namespace nn {
namespace {

void require_int32_entries(const Sites& sites, const Window& window) {
    if (sites.size() * window.taps > INT32_MAX) {
        fail(ErrorCode::unsupported, "RuleBook: {} sites times {} taps are more than the limit of {}",
             sites.size(), window.taps, INT32_MAX);
    }
}

template <class AnyFilter>
std::shared_ptr<BothWays> build_rules(const Sites& input, const AnyFilter& filter) {
    const Window window = on_behalf_of("RuleBook", [&] { return window_of(input.grid(), filter); });
    require_int32_entries(input, window);
    const Context& context = context_of(input);
    Runtime& runtime = runtime_of(context);
    return runtime.stage("rules", [&] {
        const Sites output =
            window.sites == OutputSites::submanifold
                ? input
                : make_sites(context, window.output, output_sites(runtime, table_of(input), window));
        require_int32_entries(output, window);
        const MatchedTaps matched = match_taps(runtime, table_of(input), table_of(output), window);
        return std::make_shared<BothWays>(input, output, matched.table, count_pairs(runtime, matched));
    });
}

}  // namespace

const RuleTable& table_of(const RuleBook& rules) {
    const auto& [both, is_inverse] = *detail::Access::impl(rules);
    return is_inverse ? both->backward : both->forward;
}

}  // namespace nn

RuleBook::RuleBook(const Sites& input, const Filter& filter)
    : impl_(std::make_shared<const Impl>(Impl{nn::build_rules(input, filter)})) {}

RuleBook::RuleBook(const Sites& input, const FractionalFilter& filter)
    : impl_(std::make_shared<const Impl>(Impl{nn::build_rules(input, filter)})) {}

const Sites& RuleBook::input() const {
    return impl_->is_inverse ? impl_->both->output : impl_->both->input;
}

const Sites& RuleBook::output() const {
    return impl_->is_inverse ? impl_->both->input : impl_->both->output;
}

std::size_t RuleBook::taps() const {
    return impl_->both->forward.taps;
}

std::uint64_t RuleBook::pairs() const {
    return impl_->both->pairs;
}

Array RuleBook::rows() const {
    const nn::RuleTable& table = nn::table_of(*this);
    return make_array({nn::context_of(input()), DataType::int32, {table.outputs, table.taps}, table.rows});
}

RuleBook RuleBook::inverse() const {
    nn::BothWays& both = *impl_->both;
    // A stage waits for the device, which a layer that asks again and again should not.
    if (!both.has_backward) {
        Runtime& runtime = runtime_of(nn::context_of(both.input));
        runtime.stage("rules", [&] {
            if (!both.has_backward) both.backward = nn::invert(runtime, both.forward);
            both.has_backward = true;
        });
    }
    return RuleBook(std::make_shared<const Impl>(Impl{impl_->both, !impl_->is_inverse}));
}

}  // namespace pointcl
