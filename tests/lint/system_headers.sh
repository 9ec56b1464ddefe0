#!/usr/bin/env bash
# Fails if the product includes one of the system's own headers outside the sources of shared/platform and the folders
# named posix and windows, or uses a GNU extension outside shared/platform/compiler. A port then knows where to look.
set -euo pipefail
cd "$(dirname "$0")/../.."

# A header that ends in .h counts as the system's unless it is listed here, so a new one cannot slip through.
libraries='(emscripten|epoxy|flatbuffers|GLES3|hwy|nats|openssl|prometheus|sparkwire|spdlog|stb|fmt|toml\+\+)/|imgui|(png|tiny_\w+|turbojpeg|utf8proc|zip|zlib|zstd)\.h'
standard_c='(assert|errno|float|inttypes|limits|math|std(arg|bool|def|int|io|lib)|string)\.h'
header="^\s*#\s*include\s*<(csignal>|epoxy/(egl|glx|wgl)\.h>|(?!$libraries|$standard_c)[^>]+\.h>)"
# The standard headers declare these too, though they are not C++.
call='^(?!\s*(//|/?\*)).*(?<![\w.>])(clock_gettime|fdopen|fileno|(gm|local)time_r|mk[ds]temp|nanosleep|p(open|close)'
call+='|pthread_\w+|realpath|(set|unset)env|sigaction|timegm)\('
# Other compilers cannot ignore these, as they do [[gnu::...]] and #pragma GCC.
extension='^(?!\s*//).*\b(__builtin_\w+|__attribute__|__int128|__asm__|asm( volatile)?\()'

search() {
    git grep --untracked -nP -e "$header" -e "$call" -e "$extension" -- "$@" || (($? == 1))
}

sources=()
for folder in shared server client include bindings; do
    sources+=("$folder/*.[ch]" "$folder/*.[ch]pp")
done
found=$(search "${sources[@]}" ':!shared/platform/*.cpp' ':!shared/platform/compiler' ':!*/posix/*' ':!*/windows/*')
if [[ $found ]]; then
    echo "$found" >&2
    echo "The lines above use the system directly. Put that in a source file of shared/platform, or, for a portable" \
        "library's header, add it to $0." >&2
    exit 1
fi
