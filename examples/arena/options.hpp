// The command line of both programs.
#pragma once

#include "connection.hpp"

#include <sstream>

struct Options {
    Address server{sf::IpAddress::LocalHost, 7700};
    std::chrono::milliseconds delay{0};
    bool bot = false;
    bool report = false;

    Options(int argc, char** argv) {
        for (int i = 1; i < argc; ++i) {
            const std::string option = argv[i];
            const auto value = [&](auto& into) {
                return ++i < argc && static_cast<bool>(std::istringstream(argv[i]) >> into);
            };
            if (unsigned short milliseconds = 0; option == "--delay" && value(milliseconds)) {
                delay = std::chrono::milliseconds(milliseconds);
            } else if (option == "--bot" || option == "--report") {
                (option == "--bot" ? bot : report) = true;
            } else if (!(option == "--host" && value(server.first) && server.first != sf::IpAddress::None) &&
                       !(option == "--port" && value(server.second))) {
                throw std::runtime_error("cannot use " + option +
                                         "; give --host ADDRESS, --port N, --delay MS, --bot or --report");
            }
        }
    }
};
