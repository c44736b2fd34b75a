#pragma once

#include <CLI/CLI.hpp>

#include "arguments.hpp"

/// Options that several commands offer.
namespace cli {

/// An option that takes one of several names. The first is the default.
template <class Value>
CLI::Option* add_choice(CLI::App& command, const std::string& flag, Value& value,
                        const std::vector<std::pair<std::string, Value>>& choices, const std::string& help) {
    const auto choose = [&value, choices](const CLI::results_t& names) {
        for (const auto& choice : choices) {
            if (choice.first == names.front()) value = choice.second;
        }
        return true;
    };
    return command.add_option(flag, choose, help)
        ->check(CLI::IsMember(choices))
        ->default_str(choices.front().first);
}

/// CLI11's own checks, but with messages that do not spell out the largest double.
CLI::Validator positive();
CLI::Validator not_negative();

/// An option that is given once, and whose value joins a list.
CLI::Option* add_path(CLI::App& command, const std::string& flag, std::vector<Path>& paths,
                      const std::string& help);

/// An option that may be repeated.
CLI::Option* add_paths(CLI::App& command, const std::string& flag, std::vector<Path>& paths,
                       const std::string& help);

CLI::App& add_command(CLI::App& app, Arguments& arguments, void (*run)(Run&), const std::string& name,
                      const std::string& help);

CLI::Option* add_position(CLI::App& command, const std::string& flag,
                          std::optional<pointcl::Vector3>& position, const std::string& help);
CLI::Option* add_k(CLI::App& command, int& k);
void add_method(CLI::App& command, pointcl::SearchMethod& method);
void add_reading(CLI::App& command, pointcl::survey::Job& job);
void add_writing(CLI::App& command, pointcl::survey::Job& job);
void add_inputs(CLI::App& command, pointcl::survey::Job& job);
void add_unit(CLI::App& command, pointcl::survey::Job& job);
void add_temp_dir(CLI::App& command, pointcl::survey::Job& job);
/// For a command that measures lengths.
void add_measuring(CLI::App& command, pointcl::survey::Job& job);
/// For a command that takes a survey of several files, and writes its points again.
void add_survey(CLI::App& command, pointcl::survey::Job& job, const std::string& output_help);
void add_palette(CLI::App& command, pointcl::survey::Job& job);
/// For a command that can write an .html page.
void add_page(CLI::App& command, pointcl::survey::Job& job);
/// For one that can draw a .png as well.
void add_picture(CLI::App& command, pointcl::survey::Job& job);

}  // namespace cli
