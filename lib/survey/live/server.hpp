#pragma once

#include <memory>

#include "survey/live/board.hpp"
#include "survey/live/gate.hpp"
#include "survey/live/region_store.hpp"

namespace pointcl::survey::live {

/// Serves the page, the board and the regions, on threads of its own. docs/live.md has the routes.
class Server {
public:
    Server(const Gate& gate, int port, Board& board, RegionStore& regions);
    ~Server();

    [[nodiscard]] std::string url() const;

private:
    class Impl;
    std::unique_ptr<Impl> impl_;
};

}  // namespace pointcl::survey::live
