#include "tests/support/process.hpp"

#include "sparkwire/error.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdlib>

namespace sparkwire::test {

void use_as_cache(const Folder& folder) {
    setenv("XDG_CACHE_HOME", folder.path().c_str(), 1);
}

Process::Process(std::vector<std::string> arguments, const ProcessOptions& process_options) {
    if (arguments[0].starts_with("sparkwire")) {
        arguments[0] = program(arguments[0]);
    }
    std::vector<std::string> words{"env", "-C", folder_.path()};
    for (const char* name : {"DISPLAY", "SPARKWIRE_SIMD", "SPARKWIRE_TOKEN", "SPARKWIRE_TOKEN_KEY",
                             "SPARKWIRE_CONTROL_SECRET"}) {
        words.insert(words.end(), {"-u", name});
    }
    words.insert(words.end(),
                 {"XDG_CACHE_HOME=" + folder_.path("cache"), "XDG_RUNTIME_DIR=" + folder_.path()});
    words.insert(words.end(), process_options.environment.begin(), process_options.environment.end());
    words.insert(words.end(), arguments.begin(), arguments.end());
    std::vector<char*> pointers(words.size() + 1);
    std::ranges::transform(words, pointers.begin(), [](std::string& word) { return word.data(); });

    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_addopen(&files, STDIN_FILENO,
                                     folder_.write(".in", process_options.input).c_str(), O_RDONLY, 0);
    posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, folder_.write(".out", "").c_str(), O_WRONLY, 0);
    posix_spawn_file_actions_addopen(&files, STDERR_FILENO, folder_.write(".err", "").c_str(), O_WRONLY, 0);
    const int error = posix_spawnp(&id_, "env", &files, nullptr, pointers.data(), environ);
    posix_spawn_file_actions_destroy(&files);
    if (error != 0) {
        throw Error("cannot start " + arguments[0]);
    }
}

Process::~Process() {
    if (id_ != 0) {
        signal(SIGKILL);
        waitpid(id_, nullptr, 0);
    }
}

void Process::signal(int number) const {
    kill(id_, number);
}

Outcome Process::finish() {
    int status = 0;
    await([&] { return waitpid(id_, &status, WNOHANG) == id_; },
          [&] { return "it never exited: " + folder_.read(".err"); });
    id_ = 0;
    return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), folder_.read(".out"),
            folder_.read(".err")};
}

} // namespace sparkwire::test
