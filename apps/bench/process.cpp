#include "process.hpp"

#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <stdexcept>

#include <fmt/format.h>

#include "bench.hpp"

namespace bench {

Usage run_process(const std::vector<std::string>& command) {
    std::vector<char*> argv(command.size() + 1);
    for (std::size_t i = 0; i < command.size(); ++i) argv[i] = const_cast<char*>(command[i].c_str());
    int status = -1;
    rusage usage{};
    const double seconds = seconds_of([&] {
        // Not posix_spawn, whose child inherits our own peak memory.
        const pid_t child = fork();
        if (child == 0) _exit(execvp(argv[0], argv.data()));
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
