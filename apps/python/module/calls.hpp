#pragma once

// How Python calls the library: without the GIL, open to Ctrl-C, and with Python's errors and warnings.

#include <functional>
#include <optional>
#include <string_view>
#include <utility>

#include <fmt/core.h>

#include <pointcl/error.hpp>
#include <pointcl/io.hpp>
#include <pointcl/progress.hpp>

#include "module.hpp"

namespace pointcl::python {

/// Runs `work`, which must touch no Python object, while other Python threads and signal handlers run.
void run_released(const std::function<void()>& work);

template <class Work>
auto released(const Work& work) {
    std::optional<decltype(work())> result;
    run_released([&] { result.emplace(work()); });
    return std::move(*result);
}

/// Callbacks for the work that is running on this thread. Any thread may call them until it ends.
Progress until_interrupted();
io::Warn as_python_warnings();

/// So that the work of daemon threads is out of the driver before that is unloaded.
void stop_calls_at_exit();

void translate_errors();

/// Text from the library, which may quote a file's bytes.
nb::str readable(std::string_view text);

template <class... Values>
[[noreturn]] void refuse(fmt::format_string<Values...> message, Values&&... values) {
    throw Error(ErrorCode::invalid_argument, fmt::format(message, std::forward<Values>(values)...));
}

}  // namespace pointcl::python
