#pragma once

#include <complex>

#include <pointcl/point_view.hpp>

namespace pointcl::offload {

/// A position or a shift, seen from above.
using Flat = std::complex<double>;

inline Flat flat(const Vector3& position) {
    return {position[0], position[1]};
}

/// A turn about z, and then a shift.
struct Rigid {
    Flat turn = 1;
    Flat shift = 0;

    static Rigid turning(double angle, Flat about) {
        const Flat turn = std::polar(1.0, angle);
        return {turn, about - turn * about};
    }

    Flat operator()(Flat position) const { return turn * position + shift; }
    /// `first`, and then this one.
    Rigid operator*(const Rigid& first) const {
        const Flat both = turn * first.turn;
        return {both / std::abs(both), (*this)(first.shift)};
    }
    Rigid operator+(Flat further) const { return {turn, shift + further}; }
    [[nodiscard]] Rigid inverse() const { return {std::conj(turn), -std::conj(turn) * shift}; }
};

}  // namespace pointcl::offload
