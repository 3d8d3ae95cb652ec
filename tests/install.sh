#!/usr/bin/env bash
# install.sh BUILD_FOLDER: installs that build, moves the copy, and uses it as its users would.
# CC, CXX, CMAKE, NM and PKG_CONFIG name the tools.
set -euo pipefail
root=$(realpath "$(dirname "$0")/..")
build=$(realpath "$1")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
trap 'echo "$0:$LINENO: failed: $BASH_COMMAND" >&2' ERR
set -E
cd "$scratch"
prefix=$scratch/moved
"$CMAKE" --install "$build" --prefix "$scratch/first" >/dev/null
mv first "$prefix"
libdir=$(dirname "$prefix"/lib*/libmyriad.a)
examples=$prefix/share/myriad/examples
export PKG_CONFIG_PATH=$libdir/pkgconfig PATH=$prefix/bin:$PATH

check_exports() {
    local declared
    declared=$(cat "$prefix"/include/myriad/*.h | tr '\n' ' ' | grep -oP 'MYR_API [^;(#]*?\b\Kmyr_\w+(?=\()' | sort)
    diff <(echo "$declared") <("$NM" -Dj --defined-only "$libdir/libmyriad.so" | sort)
    diff <(echo "$declared") <("$NM" -gj --defined-only "$libdir/libmyriad.a" | sort)
}

check_headers() {
    local strict=(-fsyntax-only -Wall -Wextra -Wpedantic -Werror -I"$prefix/include") header
    for header in "$prefix"/include/myriad/*.h; do
        "$CC" -std=c11 "${strict[@]}" -x c - <<<"#include \"$header\""
        "$CXX" -std=c++11 "${strict[@]}" -x c++ - <<<"#include \"$header\""
    done
}

# shellcheck disable=SC2046 # pkg-config prints several words
check_pictures() {
    local library program
    printf 'v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n' >shape.obj
    myriad render shape.obj -o wanted.png --size 96x54
    # A small picture is as good a proof.
    cp -r "$examples" sources
    sed -i 's/960, 540/96, 54/' sources/picture.c
    for library in myriad myriad-static; do
        "$CC" sources/picture.c $("$PKG_CONFIG" --cflags --libs $library) -o "by-$library"
    done
    for library in myriad static; do
        "$CMAKE" -S sources -B sources/build -DCMAKE_PREFIX_PATH="$prefix" -DMYRIAD_LIBRARY=myriad::$library >/dev/null
        "$CMAKE" --build sources/build --target picture >/dev/null
        cp sources/build/picture "by-cmake-$library"
    done
    for program in by-*; do
        "./$program" shape.obj "$program.png"
        cmp wanted.png "$program.png"
        case $program in
        *static) [[ $(ldd "$program") != *libmyriad* ]] ;;
        *) [[ $(ldd "$program") == *"libmyriad.so.${version%.*} => $libdir/"* ]] ;;
        esac
    done
}

# shellcheck disable=SC2046
check_host_with_the_same_names() {
    cat >host.cpp <<'EOF'
#define VMA_IMPLEMENTATION
#include <myriad/myriad.h>
#include <vma/vk_mem_alloc.h>

extern "C" void error_set() { abort(); }
extern "C" void gpu_begin() { abort(); }

int main()
{
    myr_error error;
    myr_device *device = myr_device_create(nullptr, &error);
    myr_device_destroy(device);
    return !device || myr_scene_open("absent.ply", nullptr, &error) || error.status != MYR_ERROR_IO;
}
EOF
    "$CXX" -w host.cpp $("$PKG_CONFIG" --cflags --libs myriad-static) -o host
    ./host
}

# completions WORD...: what Bash offers for the last word.
completions() {
    local COMP_WORDS=("$@") COMP_CWORD=$(($# - 1)) COMPREPLY=()
    compopt() { COMPREPLY=(FILES); }
    _myriad "$1" "${*: -1}" "${*: -2:1}" || true
    echo "${COMPREPLY[*]}"
}

check_manual_and_completion() {
    local command option section
    source "$prefix/share/bash-completion/completions/myriad"
    for command in $(myriad --help | grep -oP '^  \K\w+'); do
        [[ $command != view || -e $build/myriad-window ]] || continue
        [[ $(completions myriad "$command") == "$command" ]]
        section=$(sed -n "/^.SS \"myriad $command /,/^.S[SH] /{s/\\\\-/-/g;p}" "$prefix/share/man/man1/myriad.1")
        myriad "$command" --help | grep -oP '^  (-\w, )?\K--[\w-]+' >options
        [[ $(completions myriad "$command" --) == "$(paste -sd ' ' options)" ]]
        for option in $(<options); do
            [[ $option == --help || $section == *"$option\\fI"* ]]
        done
    done
    [[ $(completions myriad render --tonemap n) == "neutral none" ]]
    [[ $(completions myriad render --tonemap = a) == aces ]]
    [[ $(completions myriad render --size "") == "" ]]
    [[ $(completions myriad render -o "") == FILES && $(completions myriad render --dither "") == FILES ]]
}

check_recipe() {
    local recipe=$root/packaging/conda/recipe.yaml
    local for_development='c-compiler|cxx-compiler|cmocka|clang|compiler-rt|vulkan-validation-layers|xdotool'
    packages() { sed -n 's/ *#.*//; s/^ *- \([a-z].*\)/\1/p' | sort -u; }
    diff <(sed '1,/^dependencies:/d' "$root/environment.yml" | packages | grep -vE "^($for_development)") \
        <(sed -n '/^requirements:/,/^tests:/p' "$recipe" | packages)
    grep -qx "  version: $version" "$recipe"
}

version=$("$PKG_CONFIG" --modversion myriad)
[[ $(myriad --version) == "myriad $version" ]]
for scene in "$root"/examples/*.json; do
    cmp "$scene" "$examples/${scene##*/}"
done
check_exports
check_headers
check_pictures
check_host_with_the_same_names
check_manual_and_completion
check_recipe
