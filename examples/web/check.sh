#!/usr/bin/env bash
# Packs the npm package, installs it in a fresh Vite project outside the checkout, and tries it in Chromium.
#
# usage: check.sh --packages | --lint | PREFIX WORK [bench]
set -euo pipefail
here=$(realpath "$(dirname "$0")")
root=$(realpath "$here/../..")
quiet=(--ignore-scripts --no-audit --no-fund --loglevel=error)

case ${1:?usage: check.sh --packages | --lint | PREFIX WORK [bench]} in
--packages)
    "$root/bindings/js/build.sh" --packages
    echo chromium-headless-shell
    ;;
--lint)
    # ./dev lint installs eslint and tsc, at the top of the repository.
    for folder in "$root/bindings/js" "$here"; do
        npm ci --prefix "$folder" "${quiet[@]}"
        npm run --prefix "$folder" --silent lint
    done
    # The module's own files, as one. The rest of its files are checked with the native build.
    unit=$(mktemp --suffix .cpp)
    trap 'rm "$unit"' EXIT
    printf '#include "%s"\n' "$root"/bindings/js/module/*.cpp >"$unit"
    # Two checks object to what is right for the native build, which has threads and shares these headers.
    clang-tidy --quiet --config-file "$root/.clang-tidy" "$unit" \
        --checks=-performance-trivially-destructible,-bugprone-dynamic-static-initializers -- \
        -std=c++20 --target=wasm32-unknown-emscripten \
        --sysroot=/usr/share/emscripten/cache/sysroot -Xclang -iwithsysroot/include/compat -idirafter /usr/include \
        -I"$root" -I"$root/include" \
        -I"$root/bindings/js/module/include" -include "$root/tests/matrix/cxx20.hpp" -fexceptions
    ;;
*)
    prefix=$(realpath "$1") work=$(realpath "$2")
    "$root/bindings/js/build.sh" "$root/build/js" >&2
    project=$(mktemp -d)
    trap 'rm -rf "$project"' EXIT
    cp -r "$here"/{package.json,package-lock.json,page,check/in_project.js} "$project"
    echo '<body style="background: black">' >"$project/blank.html"
    mkdir "$project/public"
    npm install --prefix "$project" "${quiet[@]}" "$root/build/js/sparkwire.tgz" >&2
    (
        cd "$project"
        # The page, against the types that the package ships.
        "$root/build/js/package/node_modules/.bin/tsc" --checkJs --noEmit --strict --module node16 --target es2023 \
            --skipLibCheck page/*.js
        npx vite build page --outDir ../public/site --base ./ --logLevel error
    )
    timeout 900 node "$here/check/${3:-main}.js" "$prefix/bin" "$project" "$work"
    ;;
esac
