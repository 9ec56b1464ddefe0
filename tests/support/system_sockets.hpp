// BSD sockets, which Windows has with a few differences.
#pragma once

#ifdef _WIN32
#include <winsock2.h>
#include <ws2tcpip.h>
#else
#include <fcntl.h>
#include <netinet/in.h>
#include <unistd.h>
#endif

#include <cstdint>

namespace sparkwire::test {

#ifdef _WIN32

inline constexpr int without_signal = 0;

inline int open_socket(int type) {
    WSADATA library{};
    WSAStartup(MAKEWORD(2, 2), &library);
    return static_cast<int>(
        WSASocketW(AF_INET, type, 0, nullptr, 0, WSA_FLAG_OVERLAPPED | WSA_FLAG_NO_HANDLE_INHERIT));
}

inline void stop_blocking(int socket) {
    u_long on = 1;
    ioctlsocket(socket, FIONBIO, &on);
}

inline void close_socket(int socket) {
    closesocket(socket);
}

#else

inline constexpr int without_signal = MSG_NOSIGNAL;

inline int open_socket(int type) {
    return socket(AF_INET, type | SOCK_CLOEXEC, 0);
}

inline void stop_blocking(int socket) {
    fcntl(socket, F_SETFL, O_NONBLOCK);
}

inline void close_socket(int socket) {
    close(socket);
}

#endif

inline sockaddr_in loopback_port(std::uint16_t port) {
    sockaddr_in address{AF_INET, htons(port)};
    address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
    return address;
}

} // namespace sparkwire::test
