#include <cstdio>

#include <pointcl/io.hpp>
#include <pointcl/picture.hpp>
#include <pointcl/pointcl.hpp>

int main() try {
    pointcl::Cloud cloud = pointcl::io::read("scan.laz");
    const pointcl::Context context;
    const pointcl::Index index(context, cloud.points());
    const std::vector<float> density = pointcl::density(index, {.k = 10}).download<float>();

    cloud.set(pointcl::Field::from("density", density));
    pointcl::io::write("out.laz", cloud);
    pointcl::survey::write_picture("density.png", cloud.points(), density);
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
