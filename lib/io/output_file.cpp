#include <pointcl/io.hpp>

#include "core/whole_file.hpp"

namespace pointcl::io {

struct OutputFile::Impl : WholeFile {
    using WholeFile::WholeFile;
};

OutputFile::OutputFile(const std::filesystem::path& path) : impl_(std::make_unique<Impl>(path)) {}
OutputFile::OutputFile(OutputFile&&) noexcept = default;
OutputFile& OutputFile::operator=(OutputFile&&) noexcept = default;
OutputFile::~OutputFile() = default;

void OutputFile::append(std::span<const std::byte> bytes) {
    impl_->append(bytes);
}

void OutputFile::overwrite(std::uint64_t offset, std::span<const std::byte> bytes) {
    impl_->overwrite(offset, bytes);
}

bool OutputFile::can_overwrite() const {
    return impl_->can_overwrite();
}

std::uint64_t OutputFile::size() const {
    return impl_->size();
}

void OutputFile::commit() {
    impl_->commit();
}

}  // namespace pointcl::io
