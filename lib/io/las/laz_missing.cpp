#include "core/fail.hpp"
#include "io/las/records.hpp"

namespace pointcl::io::las {
namespace {

[[noreturn]] void refuse() {
    fail(ErrorCode::unsupported,
         "LAZ needs LASzip, which this build lacks: install it (liblaszip-dev where your system has it, else "
         "laszip from conda-forge) and build pointcl again");
}

}  // namespace

void require_laszip() {
    refuse();
}

std::unique_ptr<RecordReader> open_laz_reader(const RegularFile&, const Metadata&, const ReadOptions&) {
    refuse();
}

std::unique_ptr<LazWriter> open_laz_writer(OutputFile&, int, std::size_t, MemoryLimit) {
    refuse();
}

}  // namespace pointcl::io::las
