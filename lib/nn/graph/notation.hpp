#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

/// The texts that name a sparse network. See docs/sparse-models.md.
namespace pointcl::nn {

/// One layer of the paper's notation.
struct Term {
    enum class Kind { convolution, max_pool, fractional_pool, output };

    Kind kind = Kind::output;
    int filters = 0;
    int size = 1;
    int stride = 1;
    std::string label;  ///< For messages: its number and its text.
};

/// The last term, and only it, is the output.
std::vector<Term> parse_notation(std::string_view text);

/// The widths of "unet:16-32-64", or nothing if the text does not start so.
std::optional<std::vector<int>> parse_unet(std::string_view text);

}  // namespace pointcl::nn
