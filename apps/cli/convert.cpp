#include <pointcl/mesh_file.hpp>

#include "commands.hpp"
#include "write_batches.hpp"

namespace cli {

void convert_command(Run& run) {
    const pointcl::survey::Job job = run.job();
    std::error_code ignored;
    if (equivalent(job.inputs.front(), job.outputs.front(), ignored))
        pointcl::io::check_replaceable(job.inputs.front(), job.read.format);
    pointcl::io::Reader reader(job.inputs.front(), job.read);
    write_batches(run, job.write,
                  [&](std::size_t points) { return run.timed("read", [&] { return reader.read(points); }); });
}

}  // namespace cli
