#include "process.hpp"

#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <ctime>
#include <stdexcept>
#include <thread>

#include <fmt/format.h>

#include "bench.hpp"

namespace bench {
namespace {

/// With a `channel`, that is the child's standard input and output.
pid_t start(const std::vector<std::string>& command, int channel = -1) {
    std::vector<char*> argv(command.size() + 1);
    for (std::size_t i = 0; i < command.size(); ++i) argv[i] = const_cast<char*>(command[i].c_str());
    // Not posix_spawn, whose child inherits our own peak memory.
    const pid_t child = fork();
    if (child != 0) return child;
    if (channel >= 0) dup2(channel, STDIN_FILENO), dup2(channel, STDOUT_FILENO);
    _exit(execvp(argv[0], argv.data()));
}

}  // namespace

Usage run_process(const std::vector<std::string>& command) {
    int status = -1;
    rusage usage{};
    const double seconds = seconds_of([&] {
        const pid_t child = start(command);
        if (child > 0) wait4(child, &status, 0, &usage);
    });
    if (status != 0) throw std::runtime_error(fmt::format("this failed: {}", fmt::join(command, " ")));
    return {seconds, 1024 * static_cast<double>(usage.ru_maxrss)};
}

bool succeeds(const std::vector<std::string>& command) {
    try {
        run_process(command);
    } catch (const std::runtime_error&) {
        return false;
    }
    return true;
}

void wait_until_idle(pid_t process) {
    clockid_t clock{};
    if (clock_getcpuclockid(process, &clock) != 0) return;
    const auto busy_seconds = [&] {
        timespec time{};
        clock_gettime(clock, &time);
        return static_cast<double>(time.tv_sec) + 1e-9 * static_cast<double>(time.tv_nsec);
    };
    // A step spans several of the scheduler's ticks, at which it books the time.
    constexpr std::chrono::duration<double> step(0.025);
    for (int tries = 0; tries < 40; ++tries) {
        const double before = busy_seconds();
        std::this_thread::sleep_for(step);
        if (busy_seconds() - before < step.count() / 20) return;
    }
    throw std::runtime_error("a peer's threads never rest, so it cannot take turns; is OMP_WAIT_POLICY set?");
}

Peer::Peer(const std::vector<std::string>& command) : name_(fmt::format("{}", fmt::join(command, " "))) {
    // Not a pipe, which would raise SIGPIPE if the program has died.
    std::array<int, 2> ends{};
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
        throw std::runtime_error("cannot start " + name_);
    socket_ = ends[0];
    process_ = start(command, ends[1]);
    close(ends[1]);
}

Peer::~Peer() {
    close(socket_);
    if (process_ > 0) waitpid(process_, nullptr, 0);
}

double Peer::time(const std::string& request) {
    const double seconds = least_in_burst([&] { return ask(request + "\n"); });
    wait_until_idle(process_);
    return seconds;
}

double Peer::ask(const std::string& line) {
    send(socket_, line.data(), line.size(), MSG_NOSIGNAL);
    std::string answer;
    for (char letter = 0; letter != '\n'; answer += letter) {
        if (read(socket_, &letter, 1) != 1) throw std::runtime_error("this failed: " + name_);
    }
    return std::stod(answer);
}

std::string beside_this_program(const std::string& name) {
    return std::filesystem::read_symlink("/proc/self/exe").replace_filename(name);
}

std::string pointcl_program() {
    return beside_this_program("pointcl");
}

Scratch::Scratch() {
    std::string pattern = std::filesystem::temp_directory_path() / "pointcl-bench-XXXXXX";
    if (!mkdtemp(pattern.data())) throw std::runtime_error("cannot make " + pattern);
    folder_ = pattern;
}

Scratch::~Scratch() {
    std::error_code ignored;
    std::filesystem::remove_all(folder_, ignored);
}

}  // namespace bench
