// Runs programs as a user would.
#pragma once

#include "tests/support/folder.hpp"

#include <sys/types.h>

#include <functional>
#include <vector>

namespace sparkwire::test {

struct Outcome {
    int status = 0; ///< 128 plus the signal, if one ended it
    std::string out;
    std::string err;
};

struct ProcessOptions {
    std::vector<std::string> environment; ///< NAME=VALUE
    std::string input;
};

/// Throws an Error with the `complaint` at a deadline, which only keeps a broken program from hanging the
/// suite.
void await(const std::function<bool()>& condition, const std::function<std::string()>& complaint);

/// Viewers in this process keep what they download there, and not in the user's own cache.
void use_as_cache(const Folder& folder);

/// It runs in an empty folder, with a cache of its own and no display, and is killed if it outlives this.
class Process {
public:
    /// Our own programs are found in the build, and others on the PATH.
    explicit Process(std::vector<std::string> arguments, const ProcessOptions& process_options = {});
    ~Process();

    /// Waits for a whole line of output that begins with `prefix`, and returns the rest of it.
    [[nodiscard]] std::string await_line(const std::string& prefix) const;

    /// Waits until `text` has been logged.
    void await_log(const std::string& text) const;

    /// Windows does not have this.
    void signal(int number) const;

    [[nodiscard]] pid_t id() const { return id_; }

    /// Waits for it to exit.
    Outcome finish();

    [[nodiscard]] const Folder& folder() const { return folder_; }

private:
    Folder folder_;
    pid_t id_ = 0;
};

inline Outcome run(std::vector<std::string> arguments, const ProcessOptions& process_options = {}) {
    return Process(std::move(arguments), process_options).finish();
}

/// Where a file of the source tree is.
std::filesystem::path in_source(const std::string& path);

/// Where one of our programs is.
std::string program(const std::string& name);

std::vector<std::string> lines_of(const std::string& text);

} // namespace sparkwire::test
