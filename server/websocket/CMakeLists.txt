# The viewers' port for browsers. Boost's Asio clashes with the standalone one, so only beast/ includes Boost. In a unity
# build, that folder is a file of its own.
find_package(OpenSSL REQUIRED COMPONENTS SSL)
find_path(BEAST_INCLUDE_DIR boost/beast/websocket.hpp REQUIRED) # only headers, so a host that links us needs no Boost
sparkwire_library(websocket USES viewers LINKS OpenSSL::SSL)
target_include_directories(sparkwire_websocket SYSTEM PRIVATE ${BEAST_INCLUDE_DIR})
