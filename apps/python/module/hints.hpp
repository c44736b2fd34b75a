#pragma once

// Arguments and results that are any Python object to nanobind, and have a precise type in the stubs. So a
// wrong argument gets a message of ours, in place of a list of signatures. An argument's `none()` adds None
// to its type.

#include <algorithm>
#include <initializer_list>
#include <string>
#include <utility>

#include <pointcl/index.hpp>

#include "calls.hpp"

namespace pointcl::python {

template <std::size_t size>
struct Hint {
    constexpr Hint(const char (&literal)[size]) { std::copy_n(literal, size, text); }
    char text[size]{};
};

inline bool is_anything(PyObject*) {
    return true;
}

template <Hint hint>
struct Hinted : nb::object {
    NB_OBJECT_DEFAULT(Hinted, nb::object, hint.text, is_anything)
    Hinted(nb::object value) : nb::object(std::move(value)) {}
};

using ArrayLike = Hinted<"numpy.typing.ArrayLike">;
using AnyArray = Hinted<"numpy.typing.NDArray[typing.Any]">;
using Float32 = Hinted<"numpy.typing.NDArray[numpy.float32]">;
using Float64 = Hinted<"numpy.typing.NDArray[numpy.float64]">;
using Int32 = Hinted<"numpy.typing.NDArray[numpy.int32]">;
using Int64 = Hinted<"numpy.typing.NDArray[numpy.int64]">;
using Mask = Hinted<"numpy.typing.NDArray[numpy.bool_]">;

/// The value that a word stands for.
template <class Value>
Value choose(std::string_view argument, nb::handle word,
             std::initializer_list<std::pair<const char*, Value>> choices) {
    std::string listing;
    for (const auto& [name, value] : choices) {
        if (nb::isinstance<nb::str>(word) && word.equal(nb::str(name))) return value;
        listing += fmt::format("{}'{}'", listing.empty() ? "" : ", ", name);
    }
    refuse("{} must be one of {}, not {}", argument, listing, nb::repr(word).c_str());
}

using MethodName = Hinted<"typing.Literal['auto', 'brute', 'partitioned']">;

inline SearchMethod search_method(nb::handle word) {
    using enum SearchMethod;
    return choose<SearchMethod>("method", word,
                                {{"auto", automatic}, {"brute", brute}, {"partitioned", partitioned}});
}

}  // namespace pointcl::python
