#include "io/mesh/child_process.hpp"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <fstream>
#include <new>
#include <string>
#include <system_error>
#include <utility>

#include "core/fail.hpp"
#include "io/memory_limit.hpp"

namespace pointcl::io::mesh {
namespace {

/// What the child writes before each run of items.
struct Record {
    enum class Kind : std::int32_t { warning, error, vertices, triangles };

    Kind kind = Kind::error;
    ErrorCode code = ErrorCode::invalid_data;
    std::uint64_t count = 0;
};

constexpr int out_of_memory_status = 3;

/// Calls `read` or `write` until all bytes have passed. Returns false if the pipe ends first.
template <class Byte>
bool transfer(auto call, int pipe, Byte* bytes, std::size_t size) {
    while (size > 0) {
        const ssize_t passed = call(pipe, bytes, size);
        if (passed < 0 && errno == EINTR) continue;
        if (passed <= 0) return false;
        bytes += passed;
        size -= static_cast<std::size_t>(passed);
    }
    return true;
}

void send(int pipe, Record record, const auto& items) {
    record.count = items.size();
    transfer(::write, pipe, reinterpret_cast<const char*>(&record), sizeof(record));
    transfer(::write, pipe, reinterpret_cast<const char*>(items.data()), items.size() * sizeof(items[0]));
}

bool receive(int pipe, const Record& record, auto& items) {
    items.resize(record.count);
    return transfer(::read, pipe, reinterpret_cast<char*>(items.data()), items.size() * sizeof(items[0]));
}

void set_soft_limit(int resource, rlim_t value) {
    rlimit limit{};
    ::getrlimit(resource, &limit);
    limit.rlim_cur = std::min(value, limit.rlim_max);
    ::setrlimit(resource, &limit);
}

/// What counts against RLIMIT_DATA so far.
std::optional<std::uint64_t> data_bytes_held() {
    std::ifstream status("/proc/self/status");
    for (std::string line; std::getline(status, line);) {
        if (line.starts_with("VmData:")) return std::stoull(line.substr(7)) << 10;
    }
    return std::nullopt;
}

/// The caller's handlers and outputs are not the child's to use.
void detach_from_caller() {
    for (int number = 1; number < NSIG; ++number) {
        if (std::signal(number, SIG_DFL) == SIG_IGN && number != SIGALRM && number != SIGXCPU) {
            std::signal(number, SIG_IGN);
        }
    }
    sigset_t none;
    sigemptyset(&none);
    ::sigprocmask(SIG_SETMASK, &none, nullptr);
    const int nowhere = ::open("/dev/null", O_WRONLY);
    for (const int output : {STDOUT_FILENO, STDERR_FILENO}) ::dup2(nowhere, output);
    set_soft_limit(RLIMIT_CORE, 0);
    std::set_new_handler([] { ::_exit(out_of_memory_status); });
    std::set_terminate(std::abort);
}

[[noreturn]] void be_child(const ChildJob& job, std::size_t memory_limit, int pipe) noexcept {
    detach_from_caller();
    try {
        const std::optional<std::uint64_t> held = data_bytes_held();
        const AllowFor allow_for = [&](std::uint64_t input_bytes) {
            constexpr std::uint64_t gibibyte = std::uint64_t{1} << 30;
            const std::uint64_t bytes = memory_limit > 0 ? MemoryLimit(memory_limit).share(1, SIZE_MAX / 2)
                                                         : gibibyte + 1000 * input_bytes;
            if (held) set_soft_limit(RLIMIT_DATA, *held + bytes);
            const std::uint64_t seconds = 10 + input_bytes / 100'000;
            set_soft_limit(RLIMIT_CPU, seconds);
            ::alarm(static_cast<unsigned>(60 * seconds));  // for a wait that uses no processor time
        };
        allow_for(0);
        const Mesh mesh =
            job([&](const std::string& text) { send(pipe, {Record::Kind::warning}, text); }, allow_for);
        const std::size_t bytes =
            mesh.vertices.size() * sizeof(Vector3) + mesh.triangles.size() * sizeof(Triangle);
        MemoryLimit(memory_limit).require(2 * bytes, "the mesh and its copy");
        send(pipe, {Record::Kind::vertices}, mesh.vertices);
        send(pipe, {Record::Kind::triangles}, mesh.triangles);
    } catch (const Error& error) {
        send(pipe, {Record::Kind::error, error.code()}, std::string_view(error.what()));
    } catch (const std::exception& error) {
        send(pipe, {Record::Kind::error}, std::string_view(error.what()));
    }
    ::_exit(0);
}

/// A running child, and the pipe that it writes to.
class Child {
public:
    Child(const ChildJob& job, std::size_t memory_limit) {
        std::array<int, 2> ends{};
        if (::pipe2(ends.data(), O_CLOEXEC) != 0) fail_to_start(errno);
        id_ = ::fork();
        const int cause = errno;
        ::close(ends[id_ == 0 ? 0 : 1]);
        // Above the standard streams, which the child replaces and the caller may have closed.
        if (id_ == 0) be_child(job, memory_limit, ::fcntl(ends[1], F_DUPFD, STDERR_FILENO + 1));
        pipe_ = ends[0];
        if (id_ > 0) return;
        ::close(pipe_);
        fail_to_start(cause);
    }
    Child(const Child&) = delete;
    Child& operator=(const Child&) = delete;
    ~Child() {
        // Without a reader, the child's next write ends it or fails, and it runs out.
        ::close(pipe_);
        if (id_ > 0) wait();
    }

    [[nodiscard]] int pipe() const { return pipe_; }

    /// Its status, or 0 where the caller reaps children by itself.
    int wait() {
        int status = 0;
        const pid_t id = std::exchange(id_, 0);
        while (::waitpid(id, &status, 0) < 0 && errno == EINTR) continue;
        return status;
    }

private:
    [[noreturn]] static void fail_to_start(int cause) {
        fail(ErrorCode::io, "cannot start a process for Assimp: {}", std::generic_category().message(cause));
    }

    pid_t id_ = 0;
    int pipe_ = -1;
};

[[noreturn]] void fail_by_status(int status, std::size_t memory_limit) {
    if (WIFEXITED(status) && WEXITSTATUS(status) == out_of_memory_status) {
        if (memory_limit == 0) {
            fail(ErrorCode::out_of_memory,
                 "Assimp asks for far more memory than a file of this size should need; it may be damaged");
        }
        fail(ErrorCode::out_of_memory,
             "Assimp needs more than the {} MiB that the memory limit leaves for reading",
             MemoryLimit(memory_limit).share(1) >> 20);
    }
    const bool timed_out =
        WIFSIGNALED(status) && (WTERMSIG(status) == SIGXCPU || WTERMSIG(status) == SIGALRM);
    fail(ErrorCode::invalid_data, "Assimp {} the file, which may be damaged",
         timed_out ? "takes too long over" : "crashed on");
}

}  // namespace

Mesh run_in_child(const ChildJob& job, std::size_t memory_limit, const Warn& warn) {
    Child child(job, memory_limit);
    Mesh mesh;
    std::string text;
    for (Record record; transfer(::read, child.pipe(), reinterpret_cast<char*>(&record), sizeof(record));) {
        if (record.kind == Record::Kind::vertices) {
            receive(child.pipe(), record, mesh.vertices);
        } else if (record.kind == Record::Kind::triangles) {
            if (receive(child.pipe(), record, mesh.triangles)) return mesh;
        } else if (receive(child.pipe(), record, text)) {
            if (record.kind == Record::Kind::error) throw Error(record.code, text);
            warn(text);
        }
    }
    fail_by_status(child.wait(), memory_limit);
}

}  // namespace pointcl::io::mesh
