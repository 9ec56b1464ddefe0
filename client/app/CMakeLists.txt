sparkwire_library(app USES editor server cli conformance LINKS hwy::hwy)
set_source_files_properties(bench/bare_loop.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON) # it includes itself
sparkwire_program(sparkwire app)
add_custom_target(programs DEPENDS sparkwire sparkwire-server)
