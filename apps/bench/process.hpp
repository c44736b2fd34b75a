#pragma once

#include <sys/types.h>

#include <filesystem>
#include <fstream>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

namespace bench {

struct Usage {
    double seconds = 0;
    double peak_bytes = 0;
};

/// Runs a command, and throws unless it succeeds.
Usage run_process(const std::vector<std::string>& command);

bool succeeds(const std::vector<std::string>& command);

/// Waits until a process, by default this one, has stopped computing. The threads of OpenMP and OpenBLAS spin
/// for a while after their work, and would slow the next contestant.
void wait_until_idle(pid_t process = 0);

/// A program that stays running, so that it takes its turns warm. It answers each line of its input with a
/// line of seconds, and ends with its input.
class Peer {
public:
    explicit Peer(const std::vector<std::string>& command);
    Peer(const Peer&) = delete;
    Peer& operator=(const Peer&) = delete;
    ~Peer();

    /// The least time in a burst of these requests. The program is idle afterwards.
    double time(const std::string& request);

private:
    double ask(const std::string& line);

    std::string name_;
    pid_t process_ = -1;
    int socket_ = -1;
};

/// A file of bare values, as peers exchange them.
template <class T>
std::vector<T> read_values(const std::filesystem::path& file, std::size_t first_byte = 0) {
    std::vector<T> values((file_size(file) - first_byte) / sizeof(T));
    std::ifstream stream(file, std::ios::binary);
    stream.seekg(static_cast<std::streamoff>(first_byte));
    stream.read(reinterpret_cast<char*>(values.data()), std::ssize(values) * std::streamsize{sizeof(T)});
    return values;
}

template <class T>
void write_values(const std::filesystem::path& file, std::span<const T> values) {
    std::ofstream stream(file, std::ios::binary);
    stream.write(reinterpret_cast<const char*>(values.data()),
                 static_cast<std::streamsize>(values.size_bytes()));
    if (!stream.flush()) throw std::runtime_error("cannot write " + file.string());
}

std::string beside_this_program(const std::string& name);

/// The `pointcl` beside this program.
std::string pointcl_program();

/// A new folder that goes with this object.
class Scratch {
public:
    Scratch();
    Scratch(const Scratch&) = delete;
    Scratch& operator=(const Scratch&) = delete;
    ~Scratch();

    std::string operator/(const std::string& name) const { return folder_ / name; }

private:
    std::filesystem::path folder_;
};

}  // namespace bench
