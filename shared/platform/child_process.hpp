// Another program, which reads what this one writes. No shell sees its arguments.
#pragma once

#include "shared/platform/file_handle.hpp"

#include <string>
#include <vector>

namespace sparkwire {

class ChildProcess {
public:
    /// Looks for the first of `words` in PATH. Throws a std::system_error if it cannot be run.
    ChildProcess(std::vector<std::string> words, PipeEnds input);
    ~ChildProcess() { finish(); }

    [[nodiscard]] const FileHandle& input() const { return input_; }

    /// Ends its input and waits for it. True if it was running, and succeeded.
    bool finish();

private:
    FileHandle input_;
    int id_ = 0; ///< on Windows, its handle
};

} // namespace sparkwire
