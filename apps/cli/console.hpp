#pragma once

#include <chrono>
#include <cstdio>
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

/// From now on, a closed terminal counts as SIGTERM.
void stop_on_hangup();

/// A command has one second after such a signal, unless it calls this as it finishes its outputs.
void take_time_to_stop();

/// A line of a command that runs until it is stopped.
void say_now(std::FILE* stream, const std::string& line);

/// Text from a file or its name, without the control characters that a terminal would obey.
std::string printable(std::string_view text);

}  // namespace cli
