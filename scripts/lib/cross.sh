# shellcheck shell=bash
# Functions that write Meson's cross files and build with them, for the scripts in scripts/.

# write_cross_file BUILD_DIRECTORY SYSTEM FAMILY PROCESSOR
# Stdin has the lines that differ between systems. An existing build keeps its file.
write_cross_file() {
    [[ -f $1/build.ninja ]] && return
    mkdir -p "$1/support"
    cat >"$1/support/cross.ini"
    cat >>"$1/support/cross.ini" <<END
[host_machine]
system = '$2'
cpu_family = '$3'
cpu = '$4'
endian = 'little'
END
}

# write_mingw_file BUILD_DIRECTORY FAMILY PROCESSOR
# pkg-config is given a directory with no libraries, so the wraps are built.
write_mingw_file() {
    local tools=$3-w64-mingw32
    write_cross_file "$1" windows "$2" "$3" <<END
[binaries]
c = ['ccache', '$tools-gcc']
ar = '$tools-ar'
strip = '$tools-strip'
windres = '$tools-windres'
pkgconfig = 'pkg-config'
[properties]
pkg_config_libdir = '$(realpath -m "$1/support")'
END
}

# cross_build BUILD_DIRECTORY
# Builds only to show that the code compiles and links, so nothing is optimized.
cross_build() {
    [[ -f $1/build.ninja ]] ||
        meson setup "$1" --cross-file "$1/support/cross.ini" --wrap-mode=nodownload -Dwerror=true \
            -Dbuildtype=plain -Dtests=disabled | tail -n 3
    ninja -C "$1" --quiet -k 20
}
