# Carries a timeline through NATS. Without that library, a server cannot be part of a cluster.
sparkwire_library(cluster USES producer recorder)
pkg_check_modules(sparkwire_nats IMPORTED_TARGET libnats)
if(sparkwire_nats_FOUND AND NOT WIN32)
    find_package(OpenSSL REQUIRED COMPONENTS SSL)
    target_link_libraries(sparkwire_cluster PRIVATE PkgConfig::sparkwire_nats OpenSSL::SSL)
    target_compile_definitions(sparkwire_cluster PRIVATE SPARKWIRE_HAS_NATS=1)
endif()
