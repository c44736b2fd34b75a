#pragma once

#include <string>
#include <string_view>

namespace pointcl::survey::live {

/// Decides whom the server answers.
class Gate {
public:
    /// Makes a token if none is given and other machines can reach the host.
    Gate(std::string_view host, std::string token);

    [[nodiscard]] const std::string& host() const { return host_; }
    [[nodiscard]] const std::string& token() const { return token_; }
    [[nodiscard]] bool is_loopback() const;

    /// For the Host header. Any other name could be a web site's, pointed at this machine.
    [[nodiscard]] bool allows_host(std::string_view header) const;
    [[nodiscard]] bool allows_token(std::string_view given) const;

    /// Where to point a browser.
    [[nodiscard]] std::string url(int port) const;

private:
    std::string host_;
    std::string token_;
};

}  // namespace pointcl::survey::live
