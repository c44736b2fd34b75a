// Finds where a scan is thinnest, from points in the program's own struct.
//
//     density FRAME.bin    (a KITTI frame)

#include <fstream>
#include <iostream>

#include <pointcl/pointcl.hpp>

struct Return {
    float x, y, z;
    float reflectance;
};

int main(int argc, char** argv) try {
    if (argc != 2) throw std::invalid_argument("usage: density FRAME.bin");
    std::vector<Return> scan(std::filesystem::file_size(argv[1]) / sizeof(Return));
    std::ifstream file(argv[1], std::ios::binary);
    file.exceptions(std::ios::failbit);
    file.read(reinterpret_cast<char*>(scan.data()),
              static_cast<std::streamsize>(scan.size() * sizeof(Return)));

    const pointcl::Context context;
    const pointcl::Index index(context, pointcl::PointView(scan, &Return::x, &Return::y, &Return::z));
    const std::vector<float> spacing =
        pointcl::density(index, {.k = 10, .measure = pointcl::DensityMeasure::spacing}).download<float>();

    // An invalid point's NaN is never the greater.
    std::size_t thinnest = 0;
    float widest = 0;
    for (std::size_t row = 0; row < spacing.size(); ++row) {
        if (spacing[row] > widest) thinnest = row, widest = spacing[row];
    }
    std::cout << "point " << thinnest << " has a spacing of " << widest << " m\n";
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
