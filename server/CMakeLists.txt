find_package(cpp-jwt REQUIRED)

# Two groups, so that they compile side by side and a change to one leaves the other.
set(viewers admission.cpp distributor.cpp doorman.cpp guest.cpp token.cpp viewer_port.cpp)
set(service control_port.cpp journal.cpp listening.cpp producer.cpp server.cpp watcher.cpp)
set_source_files_properties(${viewers} PROPERTIES UNITY_GROUP viewers)
set_source_files_properties(${service} PROPERTIES UNITY_GROUP service)
add_library(sparkwire_server ${viewers} ${service})
set_target_properties(sparkwire_server PROPERTIES UNITY_BUILD_MODE GROUP)
target_include_directories(sparkwire_server SYSTEM PRIVATE ${ASIO_INCLUDE_DIR})
target_link_libraries(sparkwire_server PUBLIC sparkwire_shared Threads::Threads PRIVATE cpp-jwt::cpp-jwt)

add_executable(sparkwire-server main.cpp)
target_link_libraries(sparkwire-server PRIVATE sparkwire_server sparkwire_cli)
