#pragma once

// What the parts of a judge write their state to, and add another's from.

namespace cereal {
class PortableBinaryInputArchive;
class PortableBinaryOutputArchive;
}  // namespace cereal

namespace pointcl::survey {

using TallyReader = cereal::PortableBinaryInputArchive;
using TallyWriter = cereal::PortableBinaryOutputArchive;

}  // namespace pointcl::survey
