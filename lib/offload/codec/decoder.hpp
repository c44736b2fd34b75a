#pragma once

#include <memory>
#include <string>
#include <vector>

#include <zstd.h>

#include "offload/codec/protocol.hpp"

namespace pointcl::offload {

class Decoder {
public:
    Decoder();

    /// The centres of a parsed slice's cells, which last until the next call. Throws unless the payload holds
    /// exactly the cells that the slice counts, all inside it. It never expands to more than they can take.
    const std::vector<Place>& decode(const Slice& slice);

private:
    std::string_view expand(const Slice& slice);

    std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> decompressor_;
    std::string plain_;
    std::vector<Place> places_;
};

}  // namespace pointcl::offload
