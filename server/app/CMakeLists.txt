sparkwire_library(server_app USES server cli)
sparkwire_program(sparkwire-server server_app)
