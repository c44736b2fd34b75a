#include "calls.hpp"

#include <atomic>
#include <chrono>
#include <future>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

namespace pointcl::python {
namespace {

struct Call {
    std::atomic<bool> interrupted = false;
    std::mutex guard;
    std::vector<std::string> warnings;
};

thread_local Call* current = nullptr;
std::atomic<int> calls_at_work = 0;
std::atomic<bool> is_exiting = false;

struct AtWork {
    AtWork() { ++calls_at_work; }
    AtWork(const AtWork&) = delete;
    AtWork& operator=(const AtWork&) = delete;
    ~AtWork() { --calls_at_work; }
};

nb::object error_type(const char* name) {
    return nb::module_::import_("pointcl._errors").attr(name);
}

const char* error_name(ErrorCode code) {
    switch (code) {
        case ErrorCode::invalid_argument:
            return "ArgumentError";
        case ErrorCode::invalid_data:
            return "DataError";
        case ErrorCode::unsupported:
            return "UnsupportedError";
        case ErrorCode::io:
            return "FileError";
        case ErrorCode::no_device:
        case ErrorCode::device:
            return "DeviceError";
        case ErrorCode::out_of_memory:
            return "OutOfMemoryError";
        default:
            return "Error";
    }
}

bool ends_soon(const std::future<void>& work) {
    PyThreadState* const state = PyEval_SaveThread();
    const bool has_ended = work.wait_for(std::chrono::milliseconds(50)) == std::future_status::ready;
    try {
        PyEval_RestoreThread(state);
    } catch (...) {
        // An exiting Python ends a daemon thread here by unwinding it, which its objects would not survive.
        for (;;) std::this_thread::sleep_for(std::chrono::hours(1));
    }
    return has_ended;
}

}  // namespace

// The work has a thread of its own, so that it never waits for the GIL while it holds a context's turn.
void run_released(const std::function<void()>& work) {
    Call call;
    std::future<void> running = std::async(std::launch::async, [&] {
        const AtWork counted;
        if (is_exiting) return;
        current = &call;
        work();
    });
    while (!ends_soon(running)) {
        if (PyErr_CheckSignals() == 0) continue;
        call.interrupted = true;
        while (!ends_soon(running)) continue;
        throw nb::python_error();
    }
    for (const std::string& warning : call.warnings) {
        nb::module_::import_("pointcl._errors").attr("warn")(readable(warning));
    }
    running.get();
}

Progress until_interrupted() {
    return
        [call = current](std::string_view, double) { return !is_exiting && (!call || !call->interrupted); };
}

io::Warn as_python_warnings() {
    return [call = current](const std::string& message) {
        const std::scoped_lock lock(call->guard);
        call->warnings.push_back(message);
    };
}

void stop_calls_at_exit() {
    Py_AtExit([] {
        is_exiting = true;
        // A kernel that is compiling takes seconds, and a read from a pipe may never end.
        for (int waits = 0; calls_at_work > 0 && waits < 1000; ++waits) {
            std::this_thread::sleep_for(std::chrono::milliseconds(10));
        }
    });
}

void translate_errors() {
    nb::register_exception_translator([](const std::exception_ptr& thrown, void*) {
        try {
            std::rethrow_exception(thrown);
        } catch (const Error& error) {
            PyErr_SetObject(error_type(error_name(error.code())).ptr(), readable(error.what()).ptr());
        }
    });
}

nb::str readable(std::string_view text) {
    return nb::steal<nb::str>(PyUnicode_DecodeUTF8(text.data(), std::ssize(text), "backslashreplace"));
}

}  // namespace pointcl::python
