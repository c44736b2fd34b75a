#pragma once

#include "core/boxes.hpp"
#include "survey/coverage/places.hpp"

namespace pointcl::survey {

/// Finds voids row by row. A void is made of empty windows of 2 x 2 cells, so the narrow gaps between
/// neighbouring points do not chain into one.
class VoidFinder {
public:
    VoidFinder(double side, double least_area, Places& places)
        : side_(side), least_area_(least_area), places_(places) {}

    /// The empty cells of the next row; the last row must have none. A void must reach into the `core`.
    void add_row(std::vector<CellRun> empty, std::vector<CellRun> core);

private:
    struct Open {
        CellSet cells;
        double count = 0;
        std::int64_t in_core = 0;
        Vector2 sum{};  ///< Of its cells' centres.
        Box box = no_box;
        CellRun widest;

        void add(const CellRun& run);
        void add(Open other);
    };

    void label(std::vector<CellRun> row);
    void close(Open found);

    double side_;
    double least_area_;
    Places& places_;
    std::vector<CellRun> last_empty_;
    std::vector<CellRun> last_core_;
    std::vector<CellRun> last_windows_;
    std::vector<CellRun> last_row_;
    std::vector<std::size_t> owners_;  ///< For each run of the last row, its place in `open_`.
    std::vector<Open> open_;
};

}  // namespace pointcl::survey
