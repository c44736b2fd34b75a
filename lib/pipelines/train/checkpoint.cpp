#include "pipelines/train/checkpoint.hpp"

#include <array>

#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include "core/fail.hpp"

namespace pointcl::survey {
namespace {

using Json = nlohmann::json;
using Settings = std::map<std::string, std::string>;

constexpr int note_version = 1;
constexpr const char* data_key = "data";

/// Another option can change the data's fingerprint too, so the data is blamed only if it alone differs.
std::string differences(Settings earlier, const Settings& present) {
    std::vector<std::string> found;
    for (const auto& [name, value] : present) {
        if (name != data_key && earlier[name] != value)
            found.push_back(fmt::format("{} {}, not {}", name, earlier[name], value));
    }
    if (!found.empty()) return fmt::format("other settings ({})", fmt::join(found, "; "));
    return earlier[data_key] == present.at(data_key) ? "" : "other data, or another share of it held out";
}

}  // namespace

Checkpoint::Checkpoint(const Path& output) : path_(output) {
    path_.replace_extension(".checkpoint.safetensors");
    std::ignore = io::OutputFile(path_);
}

void Checkpoint::describe(const Course::Plan& plan, std::uint64_t seed) {
    constexpr std::array rotations{"none", "any", "y", "z"};
    const SparseInput& input = plan.design.input;
    settings_ = {{data_key, plan.fingerprint},
                 {"network", plan.design.notation},
                 {"batch norm", plan.design.batch_norm ? "on" : "off"},
                 {"lattice", input.grid.lattice == Lattice::cubic ? "cubic" : "tetrahedral"},
                 {"dimensions", fmt::to_string(input.grid.dimensions)},
                 {"size", fmt::to_string(input.grid.size)},
                 {"scale", fmt::to_string(input.scale)},
                 {"rotation", rotations.at(static_cast<std::size_t>(input.rotation))},
                 {"threshold", fmt::to_string(input.threshold)},
                 {"voxel size", fmt::to_string(input.voxel_size)},
                 {"features", fmt::format("[{}]", fmt::join(input.features, ", "))},
                 {"epochs", fmt::to_string(plan.epochs)},
                 {"batch", fmt::to_string(plan.batch)},
                 {"learning rate", fmt::to_string(plan.learning_rate)},
                 {"weight decay", fmt::to_string(plan.trainer.weight_decay)},
                 {"seed", fmt::to_string(seed)}};
}

bool Checkpoint::exists() const {
    std::error_code ignored;
    return std::filesystem::exists(path_, ignored);
}

void Checkpoint::refuse(const std::string& cause, std::string_view first_remedy) const {
    const std::string name = path_.string() + ": ";
    fail(ErrorCode::invalid_data, "{}{}; {}name another output, or start afresh with --redo",
         cause.starts_with(name) ? "" : name, cause, first_remedy);
}

std::pair<Trainer, Standing> Checkpoint::load(const Context& context, const TrainerOptions& options) const {
    std::optional<Trainer> trainer;
    try {
        trainer.emplace(context, path_, options);
    } catch (const Error& error) {
        using enum ErrorCode;
        if (error.code() == cancelled || error.code() == out_of_memory || error.code() == device) throw;
        refuse(error.what());
    }
    try {
        const Json note = Json::parse(trainer->note());
        if (note.at("version") != note_version) refuse("another version of pointcl wrote this checkpoint");
        const std::string other = differences(note.at("settings"), settings_);
        if (!other.empty())
            refuse("this checkpoint is of a run with " + other, "repeat that run to finish it, ");
        return {*trainer, {note.at("steps"), note.at("loss"), note.at("labelled"), note.at("correct")}};
    } catch (const Json::exception&) {
        refuse("this checkpoint does not say how far its training had come");
    }
}

void Checkpoint::save(const Trainer& trainer, const Standing& standing) const {
    const Json note{{"version", note_version},       {"settings", settings_},
                    {"steps", standing.steps},       {"loss", standing.loss},
                    {"labelled", standing.labelled}, {"correct", standing.correct}};
    trainer.save(path_, note.dump(-1, ' ', false, Json::error_handler_t::replace));
}

void Checkpoint::remove() const {
    std::error_code ignored;  // one that stays only spares a like run its training
    std::filesystem::remove(path_, ignored);
}

}  // namespace pointcl::survey
