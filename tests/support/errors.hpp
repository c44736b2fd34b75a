#pragma once

#include <initializer_list>
#include <string>

#include <doctest/doctest.h>

#include <pointcl/error.hpp>

namespace pointcl::test {

/// Checks that `action` throws an Error with that code, whose message holds all of `words`.
template <class Action>
void check_error(const Action& action, ErrorCode code, std::initializer_list<std::string> words = {}) {
    try {
        action();
    } catch (const Error& error) {
        const std::string message = error.what();
        INFO(message);
        CHECK(error.code() == code);
        for (const std::string& word : words) CHECK_MESSAGE(message.find(word) != std::string::npos, word);
        return;
    }
    FAIL_CHECK("no Error was thrown");
}

}  // namespace pointcl::test
