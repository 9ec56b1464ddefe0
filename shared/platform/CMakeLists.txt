# Files, processes, signals, threads, sockets, DTLS and messages. It alone includes the system's own headers.
find_package(OpenSSL REQUIRED COMPONENTS Crypto SSL)
find_path(ASIO_INCLUDE_DIR asio.hpp REQUIRED) # Asio 1.22 installs no package description
sparkwire_library(platform USES protocol LINKS OpenSSL::SSL)
target_link_libraries(sparkwire_platform PUBLIC spdlog::spdlog Threads::Threads)
target_include_directories(sparkwire_platform SYSTEM PUBLIC $<BUILD_INTERFACE:${ASIO_INCLUDE_DIR}>)
if(WIN32)
    target_link_libraries(sparkwire_platform PUBLIC ws2_32 mswsock winmm)
endif()
