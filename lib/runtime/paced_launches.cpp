#include "runtime/paced_launches.hpp"

#include <algorithm>
#include <chrono>

namespace pointcl {

void paced_launches(Runtime& runtime, std::size_t count, Pace pace,
                    const std::function<void(std::size_t, std::size_t)>& launch) {
    constexpr std::chrono::duration<double> target = std::chrono::milliseconds(50);
    constexpr double fastest_growth = 8;
    const auto report = [&](double done) {
        runtime.report(pace.progress_before + done * pace.progress_share);
    };
    std::size_t length = pace.step;
    for (std::size_t begin = 0; begin < count;) {
        report(static_cast<double>(begin) / static_cast<double>(count));
        const std::size_t end = std::min(count, begin + length);
        const auto start = std::chrono::steady_clock::now();
        launch(begin, end);
        if (count <= pace.step) break;  // waiting for each of many small jobs would take most of their time
        runtime.finish();
        const double growth = std::min(fastest_growth, target / (std::chrono::steady_clock::now() - start));
        const auto wanted = static_cast<std::size_t>(growth * static_cast<double>(length));
        length = std::clamp(wanted / pace.step * pace.step, pace.step, pace.most);
        begin = end;
    }
    report(1);
}

}  // namespace pointcl
