#include "console.hpp"

#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <csignal>

#include <fmt/core.h>

namespace cli {
namespace {

using namespace std::chrono_literals;

std::atomic<int> received_signal = 0;

}  // namespace

Console::Console(bool quiet)
    : quiet_(quiet),
      on_terminal_(isatty(STDERR_FILENO)),
      next_update_(std::chrono::steady_clock::now() + 500ms) {
    struct sigaction action {};
    action.sa_handler = [](int signal) {
        received_signal = signal;
        alarm(1);
    };
    // A stalled pipe or a driver's compiler never asks whether to stop. Unfinished outputs have no name yet.
    std::signal(SIGALRM, [](int) { _exit(128 + received_signal); });
    action.sa_flags = SA_RESETHAND;  // a second Ctrl-C ends the program at once
    for (const int signal : {SIGINT, SIGTERM}) sigaction(signal, &action, nullptr);
    std::signal(SIGXFSZ, SIG_IGN);  // so that a file-size limit is an error that cleans up
}

Console::~Console() {
    erase_bar();
}

void Console::note(std::string_view line) {
    const std::scoped_lock lock(mutex_);
    if (quiet_) return;
    erase_bar();
    fmt::print(stderr, "{}\n", printable(line));
}

void Console::warn(std::string_view message) {
    note(fmt::format("pointcl: warning: {}", message));
}

bool Console::progress(std::string_view stage, double fraction) {
    const std::scoped_lock lock(mutex_);
    const auto now = std::chrono::steady_clock::now();
    if (!quiet_ && now >= next_update_) {
        constexpr int width = 30;
        const std::string bar(static_cast<std::size_t>(width * std::clamp(fraction, 0.0, 1.0)), '#');
        const std::string line = fmt::format("{:>10} [{:<{}}] {:3.0f} %", stage, bar, width, 100 * fraction);
        // A log gets a line now and then.
        fmt::print(stderr, "{}{}{}", on_terminal_ ? "\r" : "", line, on_terminal_ ? "\033[K" : "\n");
        bar_shown_ = on_terminal_;
        next_update_ = now + (on_terminal_ ? 100ms : 5000ms);
    }
    return received_signal == 0;
}

void Console::clear_progress() {
    const std::scoped_lock lock(mutex_);
    erase_bar();
}

void Console::erase_bar() {
    if (bar_shown_) std::fputs("\r\033[K", stderr);
    bar_shown_ = false;
}

int stop_signal() {
    return received_signal;
}

void stop_on_hangup() {
    struct sigaction action {};
    sigaction(SIGHUP, nullptr, &action);
    if (action.sa_handler == SIG_IGN) return;  // as under nohup
    sigaction(SIGTERM, nullptr, &action);
    action.sa_flags = 0;  // the shell and the terminal may each send one
    sigaction(SIGHUP, &action, nullptr);
}

void take_time_to_stop() {
    alarm(0);
}

void say_now(std::FILE* stream, const std::string& line) {
    std::fputs((printable(line) + "\n").c_str(), stream);
    std::fflush(stream);
}

std::string printable(std::string_view text) {
    std::string shown(text);
    std::ranges::replace_if(
        shown, [](unsigned char c) { return (c < ' ' && c != '\n') || c == 127; }, '?');
    return shown;
}

}  // namespace cli
