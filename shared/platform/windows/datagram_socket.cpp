// Windows takes one datagram in each call, so there is nothing to batch.
#include "shared/platform/datagram_socket.hpp"

#include <mswsock.h>
#include <ws2tcpip.h>

#include <array>
#include <bit>
#include <cstring>

namespace sparkwire {
namespace {

/// The control message that says which of this machine's addresses a datagram has.
struct LocalAddressMessage {
    /// Returns its size.
    template <class Info>
    ULONG set(int level, int type, const Info& given) {
        head = {sizeof head + sizeof given, level, type};
        std::memcpy(info.data(), &given, sizeof given);
        return WSA_CMSG_SPACE(sizeof given);
    }

    ULONG set(const asio::ip::address& local) {
        return local.is_v4()
                   ? set(IPPROTO_IP, IP_PKTINFO, IN_PKTINFO{std::bit_cast<IN_ADDR>(local.to_v4().to_bytes())})
                   : set(IPPROTO_IPV6, IPV6_PKTINFO,
                         IN6_PKTINFO{std::bit_cast<IN6_ADDR>(local.to_v6().to_bytes())});
    }

    /// Both kinds of information begin with the address.
    template <class Kind>
    [[nodiscard]] Kind get() const {
        typename Kind::bytes_type bytes{};
        std::memcpy(bytes.data(), info.data(), bytes.size());
        return Kind(bytes);
    }

    [[nodiscard]] std::optional<asio::ip::address> address() const {
        if (head.cmsg_level == IPPROTO_IP && head.cmsg_type == IP_PKTINFO) {
            return get<asio::ip::address_v4>();
        }
        if (head.cmsg_level == IPPROTO_IPV6 && head.cmsg_type == IPV6_PKTINFO) {
            return get<asio::ip::address_v6>();
        }
        return std::nullopt;
    }

    WSACMSGHDR head{};
    std::array<char, 64> info{}; ///< with room for a second message, which a socket of both kinds may get
};

void set_flag(SOCKET socket, int level, int name) {
    const int on = 1;
    setsockopt(socket, level, name, reinterpret_cast<const char*>(&on), sizeof on);
}

/// Windows has no such function by name.
LPFN_WSARECVMSG find_receive_message(SOCKET socket) {
    GUID id = WSAID_WSARECVMSG;
    LPFN_WSARECVMSG function = nullptr;
    DWORD size = 0;
    if (WSAIoctl(socket, SIO_GET_EXTENSION_FUNCTION_POINTER, &id, sizeof id, &function, sizeof function,
                 &size, nullptr, nullptr) != 0) {
        throw std::system_error(WSAGetLastError(), std::system_category());
    }
    return function;
}

} // namespace

void DatagramSocket::set_system_options(const asio::ip::address& local) const {
    set_flag(descriptor_, SOL_SOCKET,
             SO_EXCLUSIVEADDRUSE); // or another program could take some of its datagrams
    if (local.is_unspecified()) {
        set_flag(descriptor_, IPPROTO_IP,
                 IP_PKTINFO); // an IPv6 socket needs this too, for its IPv4 datagrams
    }
    if (local.is_unspecified() && local.is_v6()) {
        set_flag(descriptor_, IPPROTO_IPV6, IPV6_PKTINFO);
    }
    // A datagram for a viewer that has gone draws an ICMP error, which would fail a later receive.
    constexpr DWORD report_port_unreachable = _WSAIOW(IOC_VENDOR, 12); // SIO_UDP_CONNRESET
    constexpr DWORD report_time_exceeded = _WSAIOW(IOC_VENDOR, 15);    // SIO_UDP_NETRESET
    for (const DWORD report : {report_port_unreachable, report_time_exceeded}) {
        BOOL off = FALSE;
        DWORD size = 0;
        WSAIoctl(descriptor_, report, &off, sizeof off, nullptr, 0, &size, nullptr, nullptr);
    }
}

std::size_t DatagramSocket::receive(std::size_t most, const Receiver& take) const {
    static const LPFN_WSARECVMSG receive_message = find_receive_message(descriptor_);
    DatagramBuffer bytes;
    std::size_t taken = 0;
    for (std::size_t tries = 0; tries < most; ++tries) {
        Route from;
        LocalAddressMessage local;
        WSABUF content{static_cast<ULONG>(bytes.size()), reinterpret_cast<char*>(bytes.data())};
        WSAMSG message{from.remote.data(),
                       static_cast<INT>(from.remote.capacity()),
                       &content,
                       1,
                       {sizeof local, reinterpret_cast<char*>(&local)}};
        DWORD size = 0;
        if (receive_message(descriptor_, &message, &size, nullptr, nullptr) == 0) {
            from.local = local.address();
            take(ByteSpan(bytes).first(size), from);
            ++taken;
        } else if (WSAGetLastError() == WSAEMSGSIZE) {
            take(bytes, from); // cut short, as on other systems, and still too long to be ours
            ++taken;
        } else if (WSAGetLastError() == WSAEWOULDBLOCK) {
            break; // any other error is about one datagram alone
        }
    }
    return taken;
}

void DatagramSocket::send(ByteSpan datagram, const Route& to) const {
    if (datagram.size() > limits::datagram_bytes) {
        return; // no viewer would take it
    }
    asio::ip::udp::endpoint remote = to.remote;
    WSABUF content{static_cast<ULONG>(datagram.size()),
                   const_cast<char*>(reinterpret_cast<const char*>(datagram.data()))};
    WSAMSG message{remote.data(), static_cast<INT>(remote.size()), &content, 1};
    LocalAddressMessage local;
    if (to.local) {
        message.Control = {local.set(*to.local), reinterpret_cast<char*>(&local)};
    }
    DWORD sent = 0;
    WSASendMsg(descriptor_, &message, 0, &sent, nullptr, nullptr);
}

void DatagramSocket::batch(const std::function<void()>& sending) const {
    sending();
}

} // namespace sparkwire
