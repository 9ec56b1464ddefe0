# Takes out of `tests` and `support` the files that cannot be built for Windows: those that send signals, or need an
# X server, NATS, jose or the system's own headers. A single test that needs Linux has the tag [linux] instead.
set(needs_linux "^#include (<csignal>|<unistd|<sys/|<netinet/|<malloc|\"tests/support/(broker|desktop|gauges|tokens)\\.hpp)")
foreach(file IN LISTS tests support)
    file(STRINGS ${file} found REGEX "${needs_linux}")
    if(found OR file MATCHES "/tests/(benchmarks|corpus|host|server/cluster)/")
        list(REMOVE_ITEM tests ${file})
        list(REMOVE_ITEM support ${file})
    endif()
    # <windows.h> defines `near`, `far` and much else, which would break the files after these.
    file(STRINGS ${file} found REGEX "^#include .(asio/|.*/system_sockets|.*/windows/)")
    if(found)
        set_source_files_properties(${file} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
    endif()
endforeach()
