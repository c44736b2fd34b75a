#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>

#include <pointcl/io.hpp>

#include "support/errors.hpp"
#include "support/files.hpp"

namespace pointcl::test {
namespace {

namespace fs = std::filesystem;

std::span<const std::byte> bytes_of(std::string_view text) {
    return std::as_bytes(std::span(text));
}

void put(const fs::path& path, std::string_view text) {
    io::OutputFile file(path);
    file.append(bytes_of(text));
    file.commit();
}

std::ptrdiff_t entries(const TempFolder& folder) {
    return std::distance(fs::directory_iterator(folder.path()), {});
}

/// Runs `action` in a child process, and returns its wait status.
template <class Action>
int in_child(const Action& action) {
    const pid_t child = fork();
    if (child == 0) {
        try {
            action();
        } catch (const Error& error) {
            _exit(error.code() == ErrorCode::io ? 1 : 2);
        }
        _exit(0);
    }
    int status = 0;
    waitpid(child, &status, 0);
    return status;
}

}  // namespace

TEST_CASE("an output file replaces its path only on commit") {
    const TempFolder folder;
    const fs::path path = folder.save("out", "old");
    fs::permissions(path, fs::perms(0640));
    const std::string large(200'000, 'x');
    io::OutputFile(path).append(bytes_of(large));
    CHECK(load(path) == "old");
    CHECK(entries(folder) == 1);

    io::OutputFile file(path);
    file.append(bytes_of("head"));
    file.append(bytes_of(large));
    file.append(bytes_of("tail"));
    file.overwrite(1, bytes_of("EA"));
    CHECK(file.size() == large.size() + 8);
    check_error([&] { file.overwrite(file.size() - 1, bytes_of("ab")); }, ErrorCode::invalid_argument);
    CHECK(load(path) == "old");
    file.commit();
    CHECK(load(path) == "hEAd" + large + "tail");
    CHECK(fs::status(path).permissions() == fs::perms(0640));
    CHECK(entries(folder) == 1);
    check_error([&] { file.append(bytes_of("late")); }, ErrorCode::invalid_argument, {"committed"});
}

TEST_CASE("an output file follows links, also to a file that is not there yet") {
    const TempFolder folder;
    fs::create_symlink("real", folder / "link");
    for (const char* text : {"first", "second"}) {
        put(folder / "link", text);
        CHECK(fs::is_symlink(folder / "link"));
        CHECK(load(folder / "real") == text);
    }
    fs::create_symlink("loop", folder / "loop");
    check_error([&] { put(folder / "loop", ""); }, ErrorCode::io, {"loop", "symbolic links"});
}

TEST_CASE("a place that cannot be written is named") {
    const TempFolder folder;
    check_error([&] { put(folder.path(), ""); }, ErrorCode::io, {folder.path(), "directory"});
    check_error([&] { put(folder / "missing/out", ""); }, ErrorCode::io, {"missing/out", "No such file"});
    check_error([&] { put("", ""); }, ErrorCode::io, {"no file name"});
    check_error([&] { io::check_writable(folder / "missing/out.las"); }, ErrorCode::io, {"missing"});
    check_error([&] { io::check_writable(folder / "out.docx"); }, ErrorCode::invalid_argument,
                {"out.docx", "'.docx'", ".las, .laz"});
    CHECK(entries(folder) == 0);
}

TEST_CASE("a place that cannot be read is named") {
    const TempFolder folder;
    check_error([&] { io::read(folder / "gone.las"); }, ErrorCode::io, {"gone.las", "No such file"});
    check_error([&] { io::read(folder.path()); }, ErrorCode::io, {"directory"});
    check_error([&] { io::read(folder.save("bare", "")); }, ErrorCode::unsupported, {"no extension"});
}

TEST_CASE("a failed write or a kill leaves the old file whole") {
    const TempFolder folder;
    const fs::path path = folder.save("out", "old");
    const std::string large(200'000, 'x');
    const int out_of_room = in_child([&] {
        const rlimit limit{1000, 1000};
        setrlimit(RLIMIT_FSIZE, &limit);
        std::signal(SIGXFSZ, SIG_IGN);
        put(path, large);
    });
    CHECK(WEXITSTATUS(out_of_room) == 1);
    CHECK(entries(folder) == 1);

    const int killed = in_child([&] {
        io::OutputFile file(path);
        file.append(bytes_of(large));
        raise(SIGKILL);
    });
    CHECK(WIFSIGNALED(killed));
    CHECK(load(path) == "old");
    const int unnamed = open(folder.path().c_str(), O_TMPFILE | O_WRONLY, 0600);
    if (unnamed >= 0) {
        close(unnamed);
        CHECK(entries(folder) == 1);
    }
}

TEST_CASE("a large file replaces another whole") {
    const TempFolder folder;
    std::string content;
    io::OutputFile file(folder.save("out", "old"));
    for (char letter = 'a'; letter < 'k'; ++letter) {
        const std::string piece(1'000'001, letter);
        file.append(bytes_of(piece));
        content += piece;
    }
    file.overwrite(0, bytes_of(content.replace(0, 3, "new").substr(0, 3)));
    file.commit();
    CHECK(bool{load(folder / "out") == content});
}

TEST_CASE("a read-only folder or file stays as it is") {
    const TempFolder folder;
    const fs::path path = folder.save("out", "old");
    for (const auto& [folder_mode, file_mode] : {std::pair{0555, 0666}, std::pair{0777, 0444}}) {
        fs::permissions(path, static_cast<fs::perms>(file_mode));
        fs::permissions(folder.path(), static_cast<fs::perms>(folder_mode));
        const int status = in_child([&] {
            constexpr uid_t nobody = 65534;  // since root may write anywhere
            if (geteuid() == 0 && setuid(nobody) != 0) _exit(2);
            put(folder / "out", "new");
        });
        CHECK(WEXITSTATUS(status) == 1);
        CHECK(load(path) == "old");
        CHECK(entries(folder) == 1);
    }
}

TEST_CASE("standard output and pipes get their bytes in place") {
    const TempFolder folder;
    CHECK(in_child([&] {
              dup2(open((folder / "stdout").c_str(), O_CREAT | O_WRONLY, 0600), STDOUT_FILENO);
              put("-", "points");
          }) == 0);
    CHECK(load(folder / "stdout") == "points");
    CHECK_FALSE(io::OutputFile("-").can_overwrite());
    check_error([] { io::OutputFile("-").overwrite(0, {}); }, ErrorCode::io, {"standard output"});

    const fs::path pipe = folder / "pipe";
    REQUIRE(mkfifo(pipe.c_str(), 0600) == 0);
    const int reader = open(pipe.c_str(), O_RDONLY | O_NONBLOCK);
    put(pipe, "points");
    std::array<char, 16> received{};
    CHECK(read(reader, received.data(), received.size()) == 6);
    close(reader);
    CHECK(fs::is_fifo(pipe));
}

}  // namespace pointcl::test
