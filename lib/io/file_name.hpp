#pragma once

#include <filesystem>
#include <new>
#include <string>

#include <pointcl/io.hpp>

#include "io/format.hpp"

namespace pointcl::io {

/// Puts a file's name before errors and warnings.
class FileName {
public:
    FileName(const std::filesystem::path& path, Access access)
        : prefix_(path != "-"              ? path.string() + ": "
                  : access == Access::read ? "standard input: "
                                           : "standard output: ") {}

    [[nodiscard]] std::string before(const std::string& message) const {
        return message.starts_with(prefix_) ? message : prefix_ + message;
    }

    /// The result can be called even if `warn` is empty.
    [[nodiscard]] Warn in_warnings(const Warn& warn) const {
        return [name = *this, warn](const std::string& message) {
            if (warn) warn(name.before(message));
        };
    }

    template <class Action>
    decltype(auto) in_errors(const Action& action) const {
        try {
            return action();
        } catch (const Error& error) {
            throw Error(error.code(), before(error.what()));
        } catch (const std::bad_alloc&) {
            throw Error(ErrorCode::out_of_memory, before("the points do not fit in memory"));
        }
    }

private:
    std::string prefix_;
};

}  // namespace pointcl::io
