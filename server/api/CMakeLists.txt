# `Server`, with its thread, handles and lines.
sparkwire_library(server AS server USES control websocket)
target_link_libraries(sparkwire_server PUBLIC sparkwire_simulation Threads::Threads)
