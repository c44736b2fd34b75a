#include <cstdio>
#include <exception>

#include "run.hpp"

namespace {

int report(const char* message, int status) {
    std::fprintf(stderr, "pointcl: %s\n", cli::printable(message).c_str());
    return cli::stop_signal() ? 128 + cli::stop_signal() : status;
}

}  // namespace

int main(int argc, char** argv) {
    try {
        cli::Arguments arguments;
        if (const auto status = cli::parse_arguments(argc, argv, arguments)) return *status;
        cli::Run run(arguments);
        arguments.command(run);
        return run.finish();
    } catch (const pointcl::Error& error) {
        return report(error.what(), error.code() == pointcl::ErrorCode::invalid_argument ? 2 : 1);
    } catch (const std::bad_alloc&) {
        return report("out of memory", 1);
    } catch (const std::exception& error) {
        return report(error.what(), 1);
    }
}
