#pragma once

#include <utility>

namespace pointcl::detail {

/// The library's way into the public handles.
struct Access {
    template <class Handle>
    struct Hidden {
        using Impl = Handle::Impl;
    };

    template <class Handle>
    using Impl = Hidden<Handle>::Impl;

    template <class Handle>
    static const auto& impl(const Handle& handle) {
        return handle.impl_;
    }

    template <class Handle, class Pointer>
    static Handle wrap(Pointer&& impl) {
        return Handle(std::forward<Pointer>(impl));
    }
};

}  // namespace pointcl::detail
