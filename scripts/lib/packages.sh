# shellcheck shell=bash
# shellcheck disable=SC2034 # the scripts that source this file use its lists
# Functions that install and unpack Debian and Ubuntu packages, for the scripts in scripts/.

BUILD_PACKAGES=(gcc g++ meson ninja-build pkg-config python3 libinih-dev libjansson-dev liblz4-dev
    libzstd-dev libminizip-dev zlib1g-dev libarchive-dev liblzma-dev libmd-dev)
QUICK_TEST_PACKAGES=(python3-pytest python3-pytest-xdist python3-pexpect binutils ccache cmake curl
    make strace time util-linux)
# redis-tools has the Redis server's program. The package redis-server adds only a link and a
# service, which it would try to start.
ALL_TEST_PACKAGES=("${BUILD_PACKAGES[@]}" libcmocka-dev "${QUICK_TEST_PACKAGES[@]}" automake
    bubblewrap cargo clang clangd-14 dpkg-dev fish gcc-12-locales gfortran git librust-cc-dev lld
    locales mandoc mold musl-tools python3-pip python3-setuptools python3-wheel qmake6 redis-tools
    scons tmux zsh)
LAB_PACKAGES=(g++-11 g++-12 clang clangd-19 debian-archive-keyring python3-pip python3-venv)
WHEEL_PACKAGES=(binutils debian-archive-keyring ninja-build pkg-config python3-venv xz-utils)
WINDOWS_PACKAGES=("${BUILD_PACKAGES[@]}" "${WHEEL_PACKAGES[@]}" wine wine64 libwine-dev
    g++-mingw-w64-x86-64-win32 g++-mingw-w64-i686-win32 ccache clang-tools-14 cmake locales
    python3-pytest)
CROSS_PACKAGES=("${BUILD_PACKAGES[@]}" "${WHEEL_PACKAGES[@]}" g++-aarch64-linux-gnu python3-pip
    python3-pytest python3-pytest-xdist qemu-user)
LINT_PACKAGES=(clang-format-14 clang-tidy-14 shellcheck mypy)

as_root() {
    if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

# Prints each of the packages that is not installed.
missing_packages() {
    local package
    for package; do
        [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
            echo "$package"
    done
}

# Installs the packages that are missing. On other distributions it only lists them, because they
# may be installed under other names.
install_packages() {
    if ! command -v apt-get >/dev/null; then
        echo "This system has no apt-get. If a step fails, install its equivalents of: $*" >&2
        return
    fi
    local missing
    mapfile -t missing < <(missing_packages "$@")
    ((${#missing[@]})) || return 0
    echo "Installing ${missing[*]}"
    as_root apt-get update -qq
    as_root env DEBIAN_FRONTEND=noninteractive \
        apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}

# suggest_packages PURPOSE PACKAGE...
# Prints the command that installs the packages that are missing, and does not run it.
suggest_packages() {
    local purpose=$1 missing sudo=
    shift
    if ! command -v apt-get >/dev/null; then
        echo "$purpose this system's equivalents of these Debian packages: $*"
        return
    fi
    mapfile -t missing < <(missing_packages "$@")
    ((${#missing[@]})) || return 0
    ((EUID == 0)) || sudo="sudo "
    echo "$purpose packages that are not installed. This command installs them:"
    echo "    ${sudo}apt-get install --no-install-recommends ${missing[*]}"
}

# build_nvcc_safe DIRECTORY OPTION...
build_nvcc_safe() {
    local directory=$1
    shift
    if [[ -f $directory/build.ninja ]]; then
        meson configure "$directory" "$@" >/dev/null
    else
        meson setup "$directory" "$@"
    fi
    meson compile -C "$directory"
}

# private_apt WORK KIND SUITE
# Sets `apt` to an apt-get that sees that suite of this system's mirror, and keeps its state in WORK.
# ARCHITECTURE may name another architecture than this system's, such as arm64.
private_apt() {
    local work=$1 kind=$2 suite=$3 mirror keyring components
    mkdir -p "$work/lists/partial"

    if [[ $(release_field ID) == debian ]]; then
        keyring=debian-archive-keyring components="main contrib non-free"
    else
        keyring=ubuntu-archive-keyring components="main restricted universe multiverse"
    fi
    # shellcheck disable=SC2016 # apt expands this
    local query=(apt-get indextargets --format '$(REPO_URI)' "Release: $(release_field VERSION_CODENAME)")
    [[ -n $("${query[@]}") ]] || as_root apt-get update -qq
    mirror=$("${query[@]}" | sed -n 1p)
    echo "$kind [signed-by=/usr/share/keyrings/$keyring.gpg] $mirror $suite $components" >"$work/list"

    apt=(apt-get -qq -o "APT::Sandbox::User=$(id -un)" -o "Dir::Etc::sourcelist=$work/list"
        -o Dir::Etc::sourceparts=- -o "Dir::State::lists=$work/lists" -o "Dir::Cache=$work"
        -o Acquire::IndexTargets::deb::Contents-deb::DefaultEnabled=false)
    [[ -z ${ARCHITECTURE:-} ]] ||
        apt+=(-o "APT::Architecture=$ARCHITECTURE" -o "APT::Architectures=$ARCHITECTURE")
    "${apt[@]}" update
}

# unpack_packages DIRECTORY SUITE PACKAGE...
# Unpacks packages of any suite or component of this system's mirror. Nothing is installed, and the
# system's own sources stay as they are.
unpack_packages() (
    local directory=$1 suite=$2 work apt deb
    shift 2
    work=$(mktemp -d)
    trap 'rm -rf "$work"' EXIT
    private_apt "$work" deb "$suite"
    (cd "$work" && "${apt[@]}" download "${@/%//$suite}")
    rm -rf "$directory.part"
    for deb in "$work"/*.deb; do
        dpkg -x "$deb" "$directory.part"
    done
    mv "$directory.part" "$directory"
)

# unpack_wheels DIRECTORY SUBDIRECTORY PIP_ARGUMENT...
# Keeps one directory of what the wheels install, unless DIRECTORY already exists.
unpack_wheels() {
    local directory=$1 subdirectory=$2
    shift 2
    [[ -d $directory ]] && return
    install_packages python3-pip
    rm -rf "$directory.part"
    /usr/bin/python3 -m pip install -q --root-user-action=ignore --no-compile --only-binary=:all: \
        --target "$directory.part" "$@"
    mv "$directory.part/$subdirectory" "$directory"
    rm -rf "$directory.part"
}

# download_source DIRECTORY SUITE PACKAGE
download_source() (
    local directory=$1 work apt
    work=$(mktemp -d)
    trap 'rm -rf "$work"' EXIT
    private_apt "$work" deb-src "$2"
    mkdir -p "$work/source" "$(dirname "$directory")"
    (cd "$work/source" && "${apt[@]}" source --download-only "$3")
    mv "$work/source" "$directory"
)

# Debian has the same releases that the wraps name, so Meson does not need to download them.
unpack_wraps() {
    local name suite package directory source
    while read -r name suite package; do
        directory=$(sed -n 's/^directory = //p' "subprojects/$name.wrap")
        source=$LAB/wraps/$directory
        [[ -d $source ]] || download_source "$source" "$suite" "$package" </dev/null
        [[ -d subprojects/$directory ]] || tar -xf "$source"/*.orig.tar.?z -C subprojects
        cmp -s subprojects/{"packagefiles/$name","$directory"}/meson.build ||
            cp subprojects/{"packagefiles/$name","$directory"}/meson.build
    done <<END
inih trixie libinih
jansson bookworm jansson
libarchive trixie libarchive
libmd trixie libmd
lz4 bookworm lz4
xz trixie xz-utils
zlib trixie zlib
zstd bookworm libzstd
END
}

release_field() {
    sed -n "s/^$1=//p" /etc/os-release | tr -d '"'
}

# Unpacks the distribution's CUDA toolkit and makes it work in place, as DIRECTORY/bin/nvcc.
unpack_toolkit() {
    local directory=$1 parts=$1/usr/lib/nvidia-cuda-toolkit
    unpack_packages "$directory" "$(release_field VERSION_CODENAME)" nvidia-cuda-toolkit nvidia-cuda-dev
    cp --remove-destination "$directory/etc/nvcc.profile" "$parts/bin/nvcc.profile"
    # shellcheck disable=SC2016 # nvcc expands these
    sed -i -e 's|/usr/lib/|$(_HERE_)/../../|g' -e 's|^#INCLUDES.*|INCLUDES += "-I$(_HERE_)/../../../include"|' \
        -e 's|^PATH.*|&$(_HERE_)/../../../bin:|' "$parts/bin/nvcc.profile"
    ln -s usr/lib/nvidia-cuda-toolkit/bin "$directory/bin"
}
