#pragma once

#include <filesystem>
#include <string>
#include <vector>

/// CURVE keys in files, and as ZeroMQ's 40 characters. docs/protocol.md has the format.
namespace pointcl::offload {

struct KeyPair {
    std::string public_key;
    std::string secret_key;
};

KeyPair read_key_pair(const std::filesystem::path& file);

/// At least one.
std::vector<std::string> read_public_keys(const std::filesystem::path& file);

}  // namespace pointcl::offload
