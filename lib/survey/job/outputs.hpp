#pragma once

#include "survey/job/paths.hpp"
#include "survey/job/run.hpp"

namespace pointcl::survey {

/// Point files and arrays that get the results of some inputs, end to end. Pictures and pages are made apart.
class Outputs {
public:
    /// The job's own outputs, for inputs that have been read through. If one of its files has failed, there
    /// are none.
    Outputs(Run& run, const std::vector<Input*>& inputs);
    /// The job's own outputs, for points that come from no file.
    Outputs(Run& run, std::uint64_t rows, const Box& bounds);
    /// An input's file in the out_dir, if there is one. A failure to write it is thrown as BadInput.
    Outputs(Run& run, const Input& input);

    void add_results(const Columns& fields);
    void add_points(Cloud& batch);
    void commit();

private:
    struct Table {
        io::OutputFile file;
        std::optional<std::size_t> column;  ///< By default all, side by side.
    };

    void open_all(std::uint64_t rows, const Box& bounds);
    void open(const Path& path, const std::string& format, std::optional<std::size_t> column,
              std::uint64_t rows, const Box& bounds);
    void join_layouts(const std::vector<Input*>& inputs);
    void guarded(const std::function<void()>& write);

    Run& run_;
    bool is_for_one_input_;
    std::optional<Cloud> joined_;  ///< The CRS and details of a file that holds several inputs.
    std::vector<Path> paths_;
    std::vector<io::Writer> writers_;
    std::vector<Table> tables_;
};

/// Gives a batch and its results to the page and to these files, of which only the last may join inputs. It
/// changes the batch.
void write_batch(Run& run, Cloud& batch, Columns fields, std::initializer_list<Outputs*> files);

/// Throws for outputs that cannot be written. Returns whether any needs the inputs' fields.
bool check_outputs(Run& run);

/// The fields that users get from an operation's columns.
Columns presented(const Run& run, Columns columns, const Moments& moments);
std::string unit_of_results(const Run& run);

PictureOptions picture_options(Run& run);

void add_to_page(Run& run, const Cloud& batch);
void write_pages(Run& run);

}  // namespace pointcl::survey
