#include "tests/support/process.hpp"

#include "sparkwire/error.hpp"

#include <sstream>
#include <thread>

namespace sparkwire::test {

using namespace std::chrono_literals;

void await(const std::function<bool()>& condition, const std::function<std::string()>& complaint) {
    for (const auto deadline = std::chrono::steady_clock::now() + 120s; !condition();
         std::this_thread::sleep_for(2ms)) {
        if (std::chrono::steady_clock::now() > deadline) {
            throw Error(complaint());
        }
    }
}

std::string Process::await_line(const std::string& prefix) const {
    std::string rest;
    await(
        [&] {
            const std::string out = "\n" + folder_.read(".out");
            const std::size_t begin = out.find("\n" + prefix);
            const std::size_t end = begin == std::string::npos ? begin : out.find('\n', begin + 1);
            if (end != std::string::npos) {
                rest = out.substr(0, end).substr(begin + 1 + prefix.size());
            }
            return end != std::string::npos;
        },
        [&] { return "no line began \"" + prefix + "\": " + folder_.read(".err"); });
    return rest;
}

void Process::await_log(const std::string& text) const {
    await([&] { return folder_.read(".err").find(text) != std::string::npos; },
          [&] { return "\"" + text + "\" was never logged: " + folder_.read(".err"); });
}

std::filesystem::path in_source(const std::string& path) {
    return (std::filesystem::absolute(SPARKWIRE_SOURCE) / path).make_preferred();
}

std::string program(const std::string& name) {
    return (std::filesystem::absolute(SPARKWIRE_PROGRAMS) / name).string();
}

std::vector<std::string> lines_of(const std::string& text) {
    std::vector<std::string> lines;
    std::istringstream stream(text);
    for (std::string line; std::getline(stream, line);) {
        lines.push_back(line);
    }
    return lines;
}

} // namespace sparkwire::test
