# Sourced by the other scripts: brings .env up to date with environment.yml, puts it on PATH and defines `build`.
# If `environment_folder` names a folder, such as web, that one has the .env, environment.yml and CMakeLists.txt.
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
project=$root${environment_folder:+/$environment_folder}
prefix=$project/.env

fetch_micromamba() {
    local platform url
    platform=linux-$(uname -m | sed s/x86_64/64/)
    url=https://github.com/mamba-org/micromamba-releases/releases/latest/download/micromamba-$platform
    echo "myriad: no micromamba, mamba or conda on PATH; downloading $url" >&2
    mkdir -p "$root/.tools"
    if ! curl -fsSL -o "$root/.tools/download" "$url"; then
        echo 'myriad: the download failed. Install micromamba with: "${SHELL}" <(curl -L micro.mamba.pm/install.sh)' >&2
        exit 1
    fi
    chmod +x "$root/.tools/download"
    mv "$root/.tools/download" "$root/.tools/micromamba"
}

create_environment() {
    local manager PATH=$PATH:$root/.tools
    manager=$(type -P micromamba || type -P mamba || type -P conda) || {
        fetch_micromamba
        manager=$root/.tools/micromamba
    }
    echo "myriad: installing the compiler and libraries into $prefix" >&2
    rm -rf "$prefix" "$project/build"
    CONDA_ALWAYS_YES=true MAMBA_ALWAYS_YES=true CONDA_CHANNEL_PRIORITY=strict \
        "$manager" env create -q -p "$prefix" -f "$project/environment.yml" >&2
    environment_stamp >"$prefix/myriad-stamp"
}

# An environment holds its own absolute path, so a moved checkout needs a new one.
environment_stamp() {
    realpath "$prefix"
    cat "$project/environment.yml"
}

# build DIRECTORY [CMAKE_OPTION...]: configures when the options are new, compiles, and prints only on failure.
build() {
    local directory=$1
    shift
    mkdir -p "$directory"
    (
        flock 9
        if [[ ! -f $directory/options || $(<"$directory/options") != "$*" ]]; then
            echo "myriad: compiling into $directory" >&2
            cmake -S "$project" -B "$directory" -G Ninja -DCMAKE_PREFIX_PATH="$prefix" -DCMAKE_C_COMPILER="$prefix/bin/cc" \
                -DCMAKE_CXX_COMPILER="$prefix/bin/c++" "$@" >"$directory/log" 2>&1 || exit
            echo "$*" >"$directory/options"
        fi
        cmake --build "$directory" >"$directory/log" 2>&1
    ) 9>"$directory/lock" || {
        cat "$directory/log" >&2
        exit 1
    }
}

# The lock keeps a second first run from deleting the environment that the first is installing.
(
    flock 9
    cmp -s <(environment_stamp) "$prefix/myriad-stamp" || create_environment 9<&-
) 9<"$project/environment.yml"
export PATH=$prefix/bin:$PATH
