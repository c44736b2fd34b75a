// Labels well-spread keypoints of a scan, from the program's own OpenCL buffer to its own kernel. No point or
// score visits the host in between.
//
//     chain models/street.safetensors FRAME

#define CL_HPP_ENABLE_EXCEPTIONS
#define CL_HPP_TARGET_OPENCL_VERSION 120
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#include <CL/opencl.hpp>

#include <iostream>

#include <pointcl/interop.hpp>
#include <pointcl/io.hpp>
#include <pointcl/pointcl.hpp>

namespace {

constexpr std::size_t keypoints = 512;
constexpr int k = 8;

constexpr const char* vote_source = R"(
__kernel void vote(__global const float* scores, int k, int classes, __global int* labels) {
    scores += get_global_id(0) * k * classes;
    float best = -INFINITY;
    for (int label = 0; label < classes; ++label) {
        float sum = 0;
        for (int i = 0; i < k; ++i) sum += scores[i * classes + label];
        if (sum > best) best = sum, labels[get_global_id(0)] = label;
    }
})";

/// Stands for whatever fills a buffer in a real program, such as a kernel that decodes a scanner's packets.
std::vector<cl_float4> read_scan(const char* file) {
    const pointcl::Cloud cloud = pointcl::io::read(file);
    std::vector<cl_float4> scan;
    for (std::size_t row = 0; row < cloud.size(); ++row) {
        const auto [x, y, z] = cloud.points()[row];
        scan.push_back({{static_cast<float>(x), static_cast<float>(y), static_cast<float>(z), 0}});
    }
    return scan;
}

}  // namespace

int main(int argc, char** argv) try {
    if (argc != 3) throw std::invalid_argument("usage: chain MODEL FRAME");
    const pointcl::Model model(argv[1]);
    const auto& input = model.info().sparse;
    if (!input) throw std::invalid_argument("the model must be a sparse segmenter");
    const std::vector<std::string>& classes = model.info().classes;

    const cl::Context own_context(cl::Device(pointcl::interop::device_of(pointcl::find_device()), true));
    cl::CommandQueue queue(own_context);
    std::vector<cl_float4> host = read_scan(argv[2]);
    const std::size_t count = host.size();
    const cl::Buffer own_points(queue, host.begin(), host.end(), true);

    const pointcl::Context context = pointcl::interop::adopt_queue(queue());
    const pointcl::Points scan(
        pointcl::interop::adopt_buffer(context, own_points(), pointcl::DataType::float32, {count, 4}));

    const pointcl::Array rows = pointcl::farthest_point_sample(scan, keypoints);
    const pointcl::Neighbors near =
        pointcl::knn(pointcl::Index(scan), pointcl::select(scan, rows).points(), {.k = k});

    const pointcl::Voxels voxels = pointcl::voxelize(scan, {input->grid, input->voxel_size});
    const pointcl::Array of_voxel =
        pointcl::infer(pointcl::Network(context, model), voxels.sites, voxels.features);
    const pointcl::Array of_point = pointcl::group(of_voxel, voxels.site_of_point->reshaped({count, 1}))
                                        .reshaped({count, classes.size()});
    const pointcl::Array of_neighbor = pointcl::group(of_point, near.indices());

    const cl::Buffer own_labels(own_context, CL_MEM_WRITE_ONLY, keypoints * sizeof(cl_int));
    cl::KernelFunctor<cl::Buffer, cl_int, cl_int, cl::Buffer> vote(
        cl::Program(own_context, vote_source, true), "vote");
    vote(cl::EnqueueArgs(queue, keypoints), cl::Buffer(pointcl::interop::buffer_of(of_neighbor), true), k,
         static_cast<cl_int>(classes.size()), own_labels);

    std::vector<cl_int> labels(keypoints);
    cl::copy(queue, own_labels, labels.begin(), labels.end());
    const std::vector<std::int32_t> picked = rows.download<std::int32_t>();
    for (std::size_t i = 0; i < keypoints && picked[i] >= 0; ++i)
        std::cout << picked[i] << ' ' << classes.at(labels[i]) << '\n';
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
