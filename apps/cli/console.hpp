#pragma once

#include <chrono>
#include <mutex>
#include <string>
#include <string_view>

namespace cli {

/// Messages and the progress bar, on standard error. It also turns Ctrl-C into a request to stop.
class Console {
public:
    explicit Console(bool quiet);
    ~Console();

    void note(std::string_view line);
    void warn(std::string_view message);

    /// Shows once the run has lasted a moment. False after Ctrl-C.
    bool progress(std::string_view stage, double fraction);

    void clear_progress();

private:
    void erase_bar();

    std::mutex mutex_;
    bool quiet_;
    bool on_terminal_;
    bool bar_shown_ = false;
    std::chrono::steady_clock::time_point next_update_;
};

/// The signal that asked us to stop, or 0.
int stop_signal();

/// Text from a file or its name, without the control characters that a terminal would obey.
std::string printable(std::string_view text);

}  // namespace cli
