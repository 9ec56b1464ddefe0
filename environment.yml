# The current release of each library, for ./dev current. No version is pinned, since the point is to meet new ones.
# ./dev current links Debian's NATS client, tinygltf and tinyobjloader into this environment.
name: sparkwire
channels: [conda-forge, nodefaults]
dependencies:
  - gxx_linux-64
  - cmake
  - ninja
  - pkg-config
  - asio
  - catch2
  - cli11
  - epoxy
  - flatbuffers
  - glm
  - imgui
  - libboost-headers
  - libhwy
  - libjpeg-turbo
  - libpng
  - libutf8proc
  - libzip
  - nlohmann_json
  - openssl
  - prometheus-cpp
  - sfml
  - spdlog
  - tomlplusplus
  - xorg-libx11
  - xorg-xorgproto
  - zlib
  - zstd
