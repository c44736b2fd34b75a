#pragma once

#include <string>

namespace pointcl::io {

/// ASCII only, so that the locale changes nothing.
inline std::string lower_case(std::string text) {
    for (char& letter : text) {
        if (letter >= 'A' && letter <= 'Z') letter = static_cast<char>(letter - 'A' + 'a');
    }
    return text;
}

}  // namespace pointcl::io
