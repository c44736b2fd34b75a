#pragma once

#include <unistd.h>

namespace pointcl::survey::live {

/// Closes a file descriptor, unless it is negative.
class Descriptor {
public:
    explicit Descriptor(int number) : number_(number) {}
    Descriptor(const Descriptor&) = delete;
    Descriptor& operator=(const Descriptor&) = delete;
    ~Descriptor() {
        if (number_ >= 0) ::close(number_);
    }

    [[nodiscard]] int get() const { return number_; }

private:
    int number_;
};

}  // namespace pointcl::survey::live
