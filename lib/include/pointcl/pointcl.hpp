#pragma once

// Everything in the target pointcl::pointcl, except interop.hpp.

#include <pointcl/align.hpp>
#include <pointcl/array.hpp>
#include <pointcl/batch.hpp>
#include <pointcl/context.hpp>
#include <pointcl/convolution.hpp>
#include <pointcl/density.hpp>
#include <pointcl/device.hpp>
#include <pointcl/distance.hpp>
#include <pointcl/error.hpp>
#include <pointcl/features.hpp>
#include <pointcl/gemm.hpp>
#include <pointcl/index.hpp>
#include <pointcl/knn.hpp>
#include <pointcl/mesh.hpp>
#include <pointcl/model.hpp>
#include <pointcl/morton.hpp>
#include <pointcl/morton_order.hpp>
#include <pointcl/network.hpp>
#include <pointcl/normals.hpp>
#include <pointcl/outliers.hpp>
#include <pointcl/point_view.hpp>
#include <pointcl/points.hpp>
#include <pointcl/pose.hpp>
#include <pointcl/radius.hpp>
#include <pointcl/sampling.hpp>
#include <pointcl/sdf.hpp>
#include <pointcl/sites.hpp>
#include <pointcl/sort.hpp>
#include <pointcl/surface.hpp>
#include <pointcl/thin.hpp>
#include <pointcl/training.hpp>
#include <pointcl/voxels.hpp>
