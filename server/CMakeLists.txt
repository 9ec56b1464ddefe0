add_library(sparkwire_server control_port.cpp distributor.cpp loopback.cpp producer.cpp server.cpp
                             viewer_port.cpp watcher.cpp)
target_include_directories(sparkwire_server SYSTEM PRIVATE ${ASIO_INCLUDE_DIR})
target_link_libraries(sparkwire_server PUBLIC sparkwire_shared Threads::Threads)

add_executable(sparkwire-server main.cpp)
target_link_libraries(sparkwire-server PRIVATE sparkwire_server sparkwire_cli)
