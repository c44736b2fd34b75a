#pragma once

#include "survey/job/run.hpp"

/// A stamp records what a file in the out_dir was made from, so that a later run can skip it.
/// docs/surveys.md has the format.
namespace pointcl::survey {

/// The usable inputs that may hold points in a box.
using InputsIn = std::function<std::vector<const Input*>(const Box&)>;

/// False where the job needs the results of all inputs, or is told to redo them.
bool may_skip(const Run& run);

/// The box of the input's points when it was stamped, if it was.
std::optional<Box> stamped_box(const Input& input);

/// `reach` holds every point that decided a result of this input.
void write_stamp(Run& run, const Input& input, const Box& reach, const InputsIn& inputs_in);

/// Where outputs replace their inputs, a stamp goes stale as each neighbour is replaced. This mends those of
/// the files that the run wrote or skipped.
void renew_stamps(Run& run, const InputsIn& inputs_in);

/// Whether the input's output would come out the same again.
bool is_finished(const Run& run, const Input& input, const InputsIn& inputs_in);

}  // namespace pointcl::survey
