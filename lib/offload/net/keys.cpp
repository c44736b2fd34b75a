#include "offload/net/keys.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <sstream>
#include <system_error>

#include <zmq.h>

#include <pointcl/offload.hpp>

#include "core/fail.hpp"
#include "io/small_text.hpp"

namespace pointcl::offload {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view secret_word = "pointcl-secret-key", public_word = "pointcl-public-key";
constexpr std::string_view version = "1";
constexpr std::size_t key_characters = 40;
constexpr std::size_t max_file_bytes = 1 << 20;

using KeyText = std::array<char, key_characters + 1>;

void require_curve() {
    if (!zmq_has("curve")) fail(ErrorCode::unsupported, "keys: this build of ZeroMQ has no CURVE");
}

std::string parse_line(const std::string& line, std::string_view wanted) {
    std::string word, found_version, key;
    std::istringstream(line) >> word >> found_version >> key;
    if (word == secret_word && wanted == public_word)
        fail(ErrorCode::invalid_data, "this is a secret key, which stays with its owner; give the .pub file");
    if (word == public_word && wanted == secret_word)
        fail(ErrorCode::invalid_data, "this is a public key; give the .key file");
    if (word != wanted)
        fail(ErrorCode::invalid_data, "it does not start with {}; pointcl keys makes such files", wanted);
    if (found_version != version) fail(ErrorCode::unsupported, "the key is not of version {}", version);
    std::array<std::uint8_t, 32> bytes{};
    if (key.size() != key_characters || key.find('\0') != std::string::npos ||
        !zmq_z85_decode(bytes.data(), key.c_str()))
        fail(ErrorCode::invalid_data, "the key is damaged: it must be {} characters of Z85", key_characters);
    return key;
}

std::vector<std::string> read_keys(const fs::path& file, std::string_view wanted) {
    require_curve();
    std::vector<std::string> keys;
    std::string place = file.string();
    try {
        std::string text = io::detail::read_small_text(file, max_file_bytes);
        for (std::size_t at = 0; (at = text.find('\r', at)) != std::string::npos; ++at)
            text[at] = text[at + 1] == '\n' ? ' ' : '\n';
        std::istringstream lines(text);
        std::size_t number = 0;
        for (std::string line; std::getline(lines, line);) {
            place = fmt::format("{}: line {}", file.string(), ++number);
            const std::size_t first = line.find_first_not_of(" \t");
            if (first != std::string::npos && line[first] != '#') keys.push_back(parse_line(line, wanted));
        }
    } catch (const Error& error) {
        fail(error.code(), "{}: {}", place, error.what());
    }
    if (keys.empty()) fail(ErrorCode::invalid_data, "{}: it holds no key", file.string());
    return keys;
}

void write_new(const fs::path& file, std::string_view word, const KeyText& key, mode_t mode) {
    const std::string line = fmt::format("{} {} {}\n", word, version, key.data());
    const int descriptor = ::open(file.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    const bool is_written = descriptor >= 0 &&
                            ::write(descriptor, line.data(), line.size()) == std::ssize(line) &&
                            ::fsync(descriptor) == 0;
    const std::string cause = std::generic_category().message(errno);
    if (descriptor >= 0) ::close(descriptor);
    if (descriptor >= 0 && !is_written) ::unlink(file.c_str());
    if (!is_written) fail(ErrorCode::io, "{}: cannot write a new key: {}", file.string(), cause);
}

}  // namespace

void make_keys(const fs::path& name) {
    require_curve();
    if (!name.has_filename())
        fail(ErrorCode::invalid_argument, "keys: '{}' has no name for the files", name.string());
    KeyText public_key{}, secret_key{};
    if (zmq_curve_keypair(public_key.data(), secret_key.data()) != 0)
        fail(ErrorCode::io, "keys: cannot make a key");
    const fs::path secret_file = name.string() + ".key";
    write_new(secret_file, secret_word, secret_key, 0600);
    try {
        write_new(name.string() + ".pub", public_word, public_key, 0644);
    } catch (const Error&) {
        ::unlink(secret_file.c_str());
        throw;
    }
}

KeyPair read_key_pair(const fs::path& file) {
    const std::vector<std::string> keys = read_keys(file, secret_word);
    if (keys.size() > 1)
        fail(ErrorCode::invalid_data, "{}: it holds {} keys, and one is needed", file.string(), keys.size());
    KeyText public_key{};
    zmq_curve_public(public_key.data(), keys.front().c_str());
    return {public_key.data(), keys.front()};
}

std::vector<std::string> read_public_keys(const fs::path& file) {
    return read_keys(file, public_word);
}

}  // namespace pointcl::offload
