#include "shared/platform/datagram_socket.hpp"

#include <netinet/in.h>
#include <sys/socket.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <vector>

namespace sparkwire {
namespace {

/// The most datagrams in one system call.
constexpr std::size_t batch_datagrams = 32;

/// One datagram, with all that a system call needs to be shown of it.
struct DatagramSlot {
    /// For sending or receiving `size` bytes. It points into this.
    msghdr header(std::size_t size, std::size_t address_size) {
        content = {bytes.data(), size};
        return {.msg_name = route.remote.data(),
                .msg_namelen = static_cast<socklen_t>(address_size),
                .msg_iov = &content,
                .msg_iovlen = 1,
                .msg_control = control.data()};
    }

    msghdr to_send(ByteSpan datagram, const Route& to) {
        route.remote = to.remote;
        std::ranges::copy(datagram, bytes.begin());
        msghdr message = header(datagram.size(), to.remote.size());
        if (to.local && to.local->is_v4()) {
            message.msg_controllen = attach(IPPROTO_IP, IP_PKTINFO,
                                            in_pktinfo{.ipi_spec_dst = {htonl(to.local->to_v4().to_uint())}});
        } else if (to.local) {
            message.msg_controllen =
                attach(IPPROTO_IPV6, IPV6_PKTINFO,
                       in6_pktinfo{std::bit_cast<in6_addr>(to.local->to_v6().to_bytes())});
        }
        return message;
    }

    msghdr to_receive() {
        msghdr message = header(bytes.size(), route.remote.capacity());
        message.msg_controllen = control.size();
        return message;
    }

    const Route& route_of(const msghdr& received) {
        if (received.msg_controllen == 0) {
            route.local.reset();
        } else if (route.remote.address().is_v4()) {
            route.local = asio::ip::address_v4(ntohl(attached<in_pktinfo>().ipi_spec_dst.s_addr));
        } else {
            route.local = asio::ip::address_v6(
                std::bit_cast<asio::ip::address_v6::bytes_type>(attached<in6_pktinfo>().ipi6_addr));
        }
        return route;
    }

    /// Returns the size of the control message.
    template <class Info>
    std::size_t attach(int level, int type, const Info& info) {
        const cmsghdr head{CMSG_LEN(sizeof info), level, type};
        std::memcpy(control.data(), &head, sizeof head);
        std::memcpy(control.data() + CMSG_LEN(0), &info, sizeof info);
        return CMSG_SPACE(sizeof info);
    }

    template <class Info>
    [[nodiscard]] Info attached() const {
        Info info{};
        std::memcpy(&info, control.data() + CMSG_LEN(0), sizeof info);
        return info;
    }

    alignas(cmsghdr) std::array<std::uint8_t, CMSG_SPACE(sizeof(in6_pktinfo))> control{};
    Route route;
    iovec content{};
    DatagramBuffer bytes{};
};

struct DatagramBatch {
    std::vector<DatagramSlot> slots = std::vector<DatagramSlot>(batch_datagrams);
    std::vector<mmsghdr> messages; ///< one for each slot that is in use

    void send(int descriptor) {
        // A call stops at the first datagram that fails, and the next call reports that one.
        for (std::size_t done = 0; done < messages.size();) {
            done += static_cast<std::size_t>(std::max(
                sendmmsg(descriptor, &messages[done], static_cast<unsigned>(messages.size() - done), 0), 1));
        }
        messages.clear();
    }
};

thread_local DatagramBatch outgoing_batch;
thread_local bool is_batching = false;

} // namespace

void DatagramSocket::set_system_options(const asio::ip::address& local) const {
    if (const int on = 1; local.is_unspecified()) {
        setsockopt(descriptor_, local.is_v6() ? IPPROTO_IPV6 : IPPROTO_IP,
                   local.is_v6() ? IPV6_RECVPKTINFO : IP_PKTINFO, &on, sizeof on);
    }
}

std::size_t DatagramSocket::receive(std::size_t most, const Receiver& take) const {
    thread_local DatagramBatch incoming;
    incoming.messages.resize(batch_datagrams);
    std::size_t taken = 0;
    for (std::size_t count = batch_datagrams; count == batch_datagrams && taken < most; taken += count) {
        for (std::size_t i = 0; i < batch_datagrams; ++i) {
            incoming.messages[i].msg_hdr = incoming.slots[i].to_receive();
        }
        count = static_cast<std::size_t>(
            std::max(recvmmsg(descriptor_, incoming.messages.data(), batch_datagrams, 0, nullptr), 0));
        for (std::size_t i = 0; i < count; ++i) {
            DatagramSlot& slot = incoming.slots[i];
            const mmsghdr& message = incoming.messages[i];
            take(ByteSpan(slot.bytes).first(message.msg_len), slot.route_of(message.msg_hdr));
        }
    }
    return taken;
}

void DatagramSocket::send(ByteSpan datagram, const Route& to) const {
    if (datagram.size() > limits::datagram_bytes) {
        return; // no viewer would take it
    }
    DatagramBatch& outgoing = outgoing_batch;
    outgoing.messages.push_back({outgoing.slots[outgoing.messages.size()].to_send(datagram, to)});
    if (!is_batching || outgoing.messages.size() == batch_datagrams) {
        outgoing.send(descriptor_);
    }
}

void DatagramSocket::batch(const std::function<void()>& sending) const {
    const auto finish = [this] {
        is_batching = false;
        outgoing_batch.send(descriptor_);
    };
    is_batching = true;
    try {
        sending();
    } catch (...) {
        finish();
        throw;
    }
    finish();
}

} // namespace sparkwire
