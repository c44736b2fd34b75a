#include "io/table/crs_comment.hpp"

#include "io/crs/crs.hpp"
#include "io/table/words.hpp"

namespace pointcl::io {
namespace {

constexpr std::string_view keyword = "pointcl-crs-1";
constexpr std::size_t piece_size = 72;

}  // namespace

std::string crs_comments(std::string_view marker, std::string_view wkt) {
    std::string lines;
    for (std::size_t at = 0; at < wkt.size(); at += piece_size) {
        lines += fmt::format("{} {} ", marker, keyword);
        for (const char letter : wkt.substr(at, piece_size)) {
            const bool plain = letter > ' ' && letter <= '~' && letter != '%';
            lines += plain ? std::string{letter} : fmt::format("%{:02X}", static_cast<unsigned char>(letter));
        }
        lines += '\n';
    }
    return lines;
}

bool CrsComments::add(std::string_view comment) {
    if (take_word(comment) != keyword) return false;
    const std::string_view piece = take_word(comment);
    for (std::size_t at = 0; at < piece.size(); ++at) {
        auto letter = static_cast<unsigned char>(piece[at]);
        if (letter == '%' && at + 2 < piece.size()) {
            std::from_chars(&piece[at + 1], &piece[at + 1] + 2, letter, 16);
            at += 2;
        }
        wkt_ += static_cast<char>(letter);
    }
    return true;
}

Crs CrsComments::crs(const Warn& warn) const {
    try {
        return crs_from_wkt(wkt_);
    } catch (const Error& error) {
        warn(fmt::format("the CRS in the header's comments is ignored: {}", error.what()));
        return {};
    }
}

}  // namespace pointcl::io
