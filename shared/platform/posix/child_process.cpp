#include "shared/platform/child_process.hpp"

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <system_error>

namespace sparkwire {

ChildProcess::ChildProcess(std::vector<std::string> words, PipeEnds input) : input_(std::move(input.writer)) {
    std::vector<char*> arguments(words.size() + 1);
    std::ranges::transform(words, arguments.begin(), [](std::string& word) { return word.data(); });
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, input.reader.descriptor(), STDIN_FILENO);
    const int fault = posix_spawnp(&id_, arguments[0], &actions, nullptr, arguments.data(), environ);
    posix_spawn_file_actions_destroy(&actions);
    if (fault != 0) {
        throw std::system_error(fault, std::generic_category());
    }
}

bool ChildProcess::finish() {
    if (!input_) {
        return false;
    }
    input_.close();
    int status = 0;
    return waitpid(id_, &status, 0) == id_ && status == 0;
}

} // namespace sparkwire
