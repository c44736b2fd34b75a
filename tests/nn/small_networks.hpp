#pragma once

#include <map>
#include <string>
#include <string_view>

#include <pointcl/model.hpp>

#include "reference/checkpoints.hpp"
#include "support/files.hpp"

namespace pointcl::test {

/// One network of each kind, with widths that fill no vector or tile, and balls both sparse and full.
inline const std::map<std::string, reference::NetworkDesign>& small_designs() {
    using Family = reference::NetworkDesign::Family;
    using Task = reference::NetworkDesign::Task;
    static const std::map<std::string, reference::NetworkDesign> designs{
        {"pointnet2_cls_ssg",
         {.levels = {{70, {{0.4, 7, {9, 17, 21}}}}, {19, {{0.8, 12, {18, 70}}}}},
          .global = {23, 67},
          .head = {33, 14, 5}}},
        {"pointnet2_cls_msg",
         {.channels = 6,
          .levels = {{65, {{0.2, 3, {11}}, {0.5, 9, {8, 19}}, {0.9, 40, {7, 10, 12, 13}}}},
                     {17, {{0.5, 5, {20, 15}}, {1.0, 16, {16, 32}}}}},
          .global = {35},
          .head = {21, 7}}},
        {"pointnet2_part",
         {.task = Task::parts,
          .channels = 6,
          .categories = 5,
          .levels = {{60, {{0.3, 4, {8, 13}}, {0.6, 13, {10, 18}}}}, {14, {{0.9, 8, {19, 22}}}}},
          .propagation = {{17, 15}, {20}, {26, 21}},
          .global = {29, 37},
          .head = {18, 11}}},
        {"pointnet2_sem",
         {.task = Task::scene,
          .channels = 9,
          .levels = {{75, {{0.4, 8, {12, 14, 19}}}}, {21, {{0.7, 6, {17, 25}}}}, {5, {{1.5, 9, {31}}}}},
          .propagation = {{18, 16, 13}, {22, 19}, {27}},
          .head = {15, 6}}},
        {"dgcnn_cls",
         {.family = Family::dgcnn,
          .k = 7,
          .stages = {{13}, {16}, {21}, {35}},
          .global = {67},
          .head = {29, 14, 5}}},
        {"dgcnn_part",
         {.family = Family::dgcnn,
          .task = Task::parts,
          .categories = 5,
          .k = 10,
          .transform = {9, 18, 33, 20, 12},
          .stages = {{14, 17}, {12, 15}, {19}},
          .category_width = 7,
          .global = {41},
          .head = {25, 20, 13, 11}}},
        {"dgcnn_sem",
         {.family = Family::dgcnn,
          .task = Task::scene,
          .channels = 9,
          .k = 6,
          .graph_channel = 6,
          .stages = {{15, 18}, {11, 70, 13}, {17}},
          .global = {39},
          .head = {27, 16, 6}}},
    };
    return designs;
}

inline Model model_from_bytes(std::string_view bytes) {
    const TempFolder folder;
    return Model(folder.save("model.safetensors", bytes));
}

/// `settings` are more members of the metadata's object, such as `"classes": ["a", "b"]`.
inline Model model_of(const reference::NetworkDesign& design, const reference::Tensors& tensors,
                      const std::string& settings = {}) {
    std::string metadata = reference::metadata_of(design);
    if (!settings.empty()) metadata.insert(metadata.size() - 1, ", " + settings);
    return model_from_bytes(reference::to_safetensors(tensors, metadata));
}

inline Model model_of(const reference::NetworkDesign& design, const std::string& settings = {}) {
    return model_of(design, reference::seeded_tensors(design), settings);
}

}  // namespace pointcl::test
