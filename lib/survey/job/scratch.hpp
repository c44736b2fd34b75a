#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <mutex>
#include <span>

namespace pointcl::survey {

/// A job's temporary file. It is made on first use and has no name, so not even a kill leaves it behind.
class Scratch {
public:
    /// A part of the file, whose disk space is given back when it goes.
    class Block {
    public:
        Block(Scratch& scratch, std::uint64_t bytes);
        Block(Block&& other) noexcept;
        Block& operator=(Block&&) = delete;
        ~Block();

        void write(std::uint64_t offset, std::span<const std::byte> bytes) const;
        void read(std::uint64_t offset, std::span<std::byte> bytes) const;

    private:
        Scratch& scratch_;
        std::uint64_t start_;
        std::uint64_t size_;
    };

    explicit Scratch(std::filesystem::path folder) : folder_(std::move(folder)) {}
    Scratch(const Scratch&) = delete;
    Scratch& operator=(const Scratch&) = delete;
    ~Scratch();

private:
    std::uint64_t reserve(std::uint64_t bytes);
    [[noreturn]] void refuse() const;

    template <class Call, class Byte>
    void transfer(Call call, std::uint64_t offset, std::span<Byte> bytes) const;

    std::filesystem::path folder_;
    std::mutex mutex_;
    int descriptor_ = -1;
    std::uint64_t end_ = 0;
};

}  // namespace pointcl::survey
