#include "survey/live/gate.hpp"

#include <arpa/inet.h>
#include <ifaddrs.h>
#include <net/if.h>
#include <openssl/crypto.h>
#include <openssl/rand.h>
#include <openssl/sha.h>
#include <unistd.h>

#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "core/fail.hpp"
#include "core/ip_address.hpp"
#include "io/lower_case.hpp"

namespace pointcl::survey::live {
namespace {

std::string bare(std::string_view host) {
    return io::lower_case(without_brackets(host));
}

std::string machine_name() {
    std::array<char, 256> name{};
    ::gethostname(name.data(), name.size() - 1);
    return io::lower_case(name.data());
}

/// One that a tablet can reach, if there is any.
std::string machine_address() {
    std::array<char, INET_ADDRSTRLEN> text{"127.0.0.1"};
    ifaddrs* list = nullptr;
    if (::getifaddrs(&list) != 0) return text.data();
    for (const ifaddrs* entry = list; entry; entry = entry->ifa_next) {
        if (!entry->ifa_addr || entry->ifa_addr->sa_family != AF_INET ||
            (entry->ifa_flags & (IFF_RUNNING | IFF_LOOPBACK)) != IFF_RUNNING)
            continue;
        ::inet_ntop(AF_INET, &reinterpret_cast<const sockaddr_in*>(entry->ifa_addr)->sin_addr, text.data(),
                    text.size());
        break;
    }
    ::freeifaddrs(list);
    return text.data();
}

std::array<unsigned char, SHA256_DIGEST_LENGTH> digest(std::string_view text) {
    std::array<unsigned char, SHA256_DIGEST_LENGTH> bytes{};
    SHA256(reinterpret_cast<const unsigned char*>(text.data()), text.size(), bytes.data());
    return bytes;
}

}  // namespace

Gate::Gate(std::string_view host, std::string token) : host_(bare(host)), token_(std::move(token)) {
    if (host_.empty()) fail(ErrorCode::invalid_argument, "watch: the host must not be empty");
    constexpr std::size_t longest_token = 256;
    if (token_.size() > longest_token ||
        io::lower_case(token_).find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-._~") !=
            std::string::npos) {
        fail(ErrorCode::invalid_argument, "watch: a token has up to {} letters, digits and the signs - . _ ~",
             longest_token);
    }
    if (!token_.empty() || is_loopback()) return;
    std::array<unsigned char, 16> random{};
    if (RAND_bytes(random.data(), random.size()) != 1) fail(ErrorCode::io, "watch: cannot make a token");
    token_ = fmt::format("{:02x}", fmt::join(random, ""));
}

bool Gate::is_loopback() const {
    return kind_of_address(host_) == AddressKind::loopback;
}

bool Gate::allows_host(std::string_view header) const {
    // Any port will do, since a tunnel changes it.
    const std::size_t last = header.find_last_not_of("0123456789");
    const std::string name =
        bare(last != header.npos && header[last] == ':' ? header.substr(0, last) : header);
    if (kind_of_address(name) == AddressKind::loopback) return true;
    return !is_loopback() && (kind_of_address(name) == AddressKind::other || name == host_ ||
                              name == machine_name() || name == machine_name() + ".local");
}

bool Gate::allows_token(std::string_view given) const {
    return token_.empty() ||
           CRYPTO_memcmp(digest(given).data(), digest(token_).data(), SHA256_DIGEST_LENGTH) == 0;
}

std::string Gate::url(int port) const {
    const std::string host = host_ == "0.0.0.0" || host_ == "::"    ? machine_address()
                             : host_.find(':') != std::string::npos ? "[" + host_ + "]"
                                                                    : host_;
    return fmt::format("http://{}:{}/{}{}", host, port, token_.empty() ? "" : "?token=", token_);
}

}  // namespace pointcl::survey::live
