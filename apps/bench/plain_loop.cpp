#include "plain_loop.hpp"

#include <cmath>
#include <vector>

namespace bench {

void plain_loop_density(std::span<const double> xyz, int k, std::span<float> values) {
    for (std::size_t row = 0; row < values.size(); ++row) {
        std::vector<double> best(k, INFINITY);
        const double x = xyz[3 * row], y = xyz[3 * row + 1], z = xyz[3 * row + 2];
        for (std::size_t other = 0; other < values.size(); ++other) {
            const double dx = xyz[3 * other] - x, dy = xyz[3 * other + 1] - y, dz = xyz[3 * other + 2] - z;
            const double squared = dx * dx + dy * dy + dz * dz;
            if (squared >= best.back() || other == row) continue;
            std::size_t slot = k - 1;
            for (; slot > 0 && best[slot - 1] > squared; --slot) best[slot] = best[slot - 1];
            best[slot] = squared;
        }
        double sum = 0;
        for (const double squared : best) sum += std::sqrt(squared);
        values[row] = static_cast<float>(1 / sum);
    }
}

}  // namespace bench
