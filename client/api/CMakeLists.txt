# `Viewer`.
sparkwire_library(viewer AS viewer USES sources)
target_link_libraries(sparkwire_viewer PUBLIC sparkwire_simulation Threads::Threads)
