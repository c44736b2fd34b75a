#include "spatial/align/step.hpp"

#include <Eigen/Eigenvalues>

#include "core/vectors.hpp"

namespace pointcl::icp {
namespace {

using namespace vectors;
using Vector6 = Eigen::Matrix<double, 6, 1>;  // a turn, then a shift
using Matrix6 = Eigen::Matrix<double, 6, 6>;

/// A motion is held if this share of it, squared, runs along the normals, and if the two clouds agree on this
/// share of that.
constexpr double least_resistance = 1e-3;
constexpr double least_agreement = 0.5;

/// How each part of a motion moves the end of `arm` along `direction`.
Vector6 slopes(const Vector3& arm, const Vector3& direction) {
    const Vector3 moment = cross(arm, direction);
    return {moment[0], moment[1], moment[2], direction[0], direction[1], direction[2]};
}

/// Weighted means over the pairs, as quadratic forms of a motion.
struct Forms {
    Matrix6 travel = Matrix6::Zero();      ///< Its squared size.
    Matrix6 resistance = Matrix6::Zero();  ///< The part along the normals.
    /// The same by one normal from each cloud. Noise tilts the normals of a plane, which so seems to resist
    /// sliding; but it tilts those of two clouds differently, and drops out here.
    Matrix6 agreed = Matrix6::Zero();
    Vector6 pull = Vector6::Zero();
};

Forms sum_forms(const std::vector<Pair>& pairs, const std::vector<double>& shares, const Vector3& centre) {
    Forms forms;
    Eigen::Matrix3d spread = Eigen::Matrix3d::Zero();
    for (std::size_t i = 0; i < pairs.size(); ++i) {
        if (shares[i] == 0) continue;
        const Pair& pair = pairs[i];
        const Vector3 arm = pair.place - centre, normal = pair.normal();
        const Vector6 both = slopes(arm, normal), own = shares[i] * slopes(arm, pair.source_normal);
        const Vector6 weighted = shares[i] * both;
        const Eigen::Vector3d lever(arm[0], arm[1], arm[2]);
        spread.noalias() += shares[i] * lever * lever.transpose();
        forms.resistance.noalias() += weighted * both.transpose();
        forms.agreed.noalias() += own * slopes(arm, pair.target_normal).transpose();
        forms.pull += dot(normal, pair.gap) * weighted;
    }
    forms.agreed = (0.5 * (forms.agreed + forms.agreed.transpose())).eval();
    forms.travel.setIdentity();
    // The excess keeps it invertible where all pairs lie on a line.
    forms.travel.topLeftCorner<3, 3>() = (1 + 1e-9) * spread.trace() * Eigen::Matrix3d::Identity() - spread;
    return forms;
}

}  // namespace

Pose Motion::times(double factor) const {
    const Vector3 half = factor / 2 * turn;
    return Pose::from_quaternion({half[0], half[1], half[2], 1}, centre + factor * shift) *
           Pose{.translation = Vector3{} - centre};
}

Vector3 Motion::velocity(const Vector3& place) const {
    return cross(turn, place - centre) + shift;
}

Step solve_step(const std::vector<Pair>& pairs, double tolerance) {
    std::vector<double> shares;
    double total = 0;
    for (const Pair& pair : pairs) total += shares.emplace_back(pair.weight(tolerance));
    if (std::ranges::count_if(shares, [](double share) { return share > 0; }) < 6) return {};
    Vector3 centre{};
    for (std::size_t i = 0; i < pairs.size(); ++i) {
        shares[i] /= total;
        centre = centre + shares[i] * pairs[i].place;
    }
    const auto as_motion = [&](const Vector6& v) {
        return Motion{centre, {v[0], v[1], v[2]}, {v[3], v[4], v[5]}};
    };

    const Forms forms = sum_forms(pairs, shares, centre);
    const Eigen::GeneralizedSelfAdjointEigenSolver<Matrix6> principal(forms.agreed, forms.travel);
    Step step;
    Matrix6 basis = principal.eigenvectors(), idle = Matrix6::Zero();
    for (Eigen::Index i = 0; i < 6; ++i) {
        const Vector6 motion = basis.col(i);
        const double needed =
            std::max(least_resistance, least_agreement * motion.dot(forms.resistance * motion));
        if (principal.eigenvalues()[i] >= needed) {
            step.held.push_back(as_motion(motion));
        } else {
            step.free.push_back(as_motion(motion));
            basis.col(i).setZero();
            idle(i, i) = 1;
        }
    }
    const Matrix6 system = basis.transpose() * forms.resistance * basis + idle;
    const Vector6 amounts = system.llt().solve(basis.transpose() * forms.pull);
    step.motion = as_motion(basis * amounts);
    step.size = amounts.norm();
    return step;
}

Pose without_motions(Pose correction, const std::vector<Motion>& motions, const std::vector<Pair>& pairs) {
    const Pose back = correction.inverse();
    // A second round removes what the turns' curvature and the motions' overlap have left.
    for (int round = 0; round < 2; ++round) {
        for (const Motion& motion : motions) {
            double along = 0, size = 0;
            for (const Pair& pair : pairs) {
                const Vector3 start = back.apply(pair.place), place = correction.apply(start);
                const Vector3 velocity = motion.velocity(place);
                along += pair.trust * dot(place - start, velocity);
                size += pair.trust * dot(velocity, velocity);
            }
            if (size > 0) correction = motion.times(-along / size) * correction;
        }
    }
    return correction;
}

}  // namespace pointcl::icp
