# What cmake --install copies. Each install COMPONENT becomes one Debian package; see package.cmake.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)
set(cmake_folder ${CMAKE_INSTALL_LIBDIR}/cmake/Sparkwire)
add_custom_target(sparkwire_installed) # all that is installed, without the tests

# install_part(PART COMPONENT TARGET...) installs those libraries, if they are built, as a part for find_package.
function(install_part part component)
    if(TARGET ${ARGV2})
        install(TARGETS ${ARGN} EXPORT ${part}
                ARCHIVE COMPONENT ${component}
                RUNTIME COMPONENT library
                LIBRARY COMPONENT library NAMELINK_COMPONENT ${component}
                INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
        install(EXPORT ${part} NAMESPACE Sparkwire:: DESTINATION ${cmake_folder}/${part} FILE targets.cmake
                COMPONENT ${component})
        add_dependencies(sparkwire_installed ${ARGN})
    endif()
endfunction()

install_part(simulation development sparkwire_simulation)
install_part(shared development sparkwire_platform sparkwire_protocol sparkwire_effects sparkwire_commands
             sparkwire_recording)
install_part(server development sparkwire_server sparkwire_control sparkwire_service sparkwire_cluster
             sparkwire_producer sparkwire_recorder sparkwire_websocket sparkwire_viewers sparkwire_logging)
install_part(viewer development sparkwire_viewer sparkwire_sources sparkwire_view)
install_part(c development sparkwire_c)
install_part(sfml graphics sparkwire_sfml)
install_part(opengl graphics sparkwire_render)

install(DIRECTORY include/sparkwire TYPE INCLUDE COMPONENT development REGEX "/(sfml|opengl)\\.hpp$" EXCLUDE)
if(TARGET sparkwire_sfml)
    install(FILES include/sparkwire/sfml.hpp include/sparkwire/opengl.hpp
            DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/sparkwire COMPONENT graphics)
endif()

string(COMPARE EQUAL "${SPARKWIRE_HEADERS}" "" links_highway)
configure_file(cmake/SparkwireConfig.cmake.in SparkwireConfig.cmake @ONLY)
write_basic_package_version_file(SparkwireConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/SparkwireConfig.cmake ${PROJECT_BINARY_DIR}/SparkwireConfigVersion.cmake
        DESTINATION ${cmake_folder} COMPONENT development)

if(TARGET sparkwire_c)
    # Relative paths let the installation be moved.
    cmake_path(RELATIVE_PATH CMAKE_INSTALL_FULL_INCLUDEDIR BASE_DIRECTORY ${CMAKE_INSTALL_FULL_LIBDIR}
               OUTPUT_VARIABLE libraries_to_headers)
    configure_file(cmake/sparkwire.pc.in sparkwire.pc @ONLY)
    install(FILES ${PROJECT_BINARY_DIR}/sparkwire.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig
            COMPONENT development)
endif()

if(TARGET sparkwire-server)
    install(TARGETS sparkwire-server COMPONENT server)
    if(NOT WIN32)
        install(FILES deploy/systemd/sparkwire@.service DESTINATION lib/systemd/system COMPONENT server)
        install(FILES deploy/systemd/server.toml DESTINATION ${CMAKE_INSTALL_DATADIR}/sparkwire COMPONENT server)
    endif()
    add_dependencies(sparkwire_installed sparkwire-server)
endif()
if(TARGET sparkwire)
    install(TARGETS sparkwire COMPONENT viewer)
    add_dependencies(sparkwire_installed sparkwire)
    install(DIRECTORY schema DESTINATION ${CMAKE_INSTALL_DATADIR}/sparkwire COMPONENT viewer)
endif()
