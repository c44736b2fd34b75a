#pragma once

#include <arpa/inet.h>
#include <netinet/in.h>

#include <string>
#include <string_view>

namespace pointcl {

enum class AddressKind { none, loopback, other };

/// Of the names, it knows only "localhost".
inline AddressKind kind_of_address(const std::string& host) {
    using enum AddressKind;
    in_addr four{};
    in6_addr six{};
    if (::inet_pton(AF_INET, host.c_str(), &four) == 1)
        return ntohl(four.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET ? loopback : other;
    if (::inet_pton(AF_INET6, host.c_str(), &six) == 1) return IN6_IS_ADDR_LOOPBACK(&six) ? loopback : other;
    return host == "localhost" ? loopback : none;
}

inline std::string without_brackets(std::string_view host) {
    return std::string(host.starts_with('[') && host.ends_with(']') ? host.substr(1, host.size() - 2) : host);
}

}  // namespace pointcl
