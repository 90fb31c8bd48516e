# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2154 # cached() sets $out
#
# What the build needs and cannot install: libperf, and the libraries of another architecture.

LINUX_SOURCE=linux-source-6.12

# libpcap is missing because Debian's needs D-Bus and libsystemd, which has no static library.
SYSROOT_PACKAGES=(libbpf-dev libelf-dev zlib1g-dev libtraceevent-dev libtracefs-dev libpfm4-dev
	libjansson-dev libncurses-dev)

# sysroot ARCH: headers and static libraries. The C library comes with the cross compiler.
sysroot() {
	cached "sysroot-$1" sysroot_recipe "$1" "${SYSROOT_PACKAGES[@]}"
}

sysroot_recipe() {
	deb_unpack "$1" "$out" "${@:2}"
	find "$out" -name '*.so' -delete
}

# linux_source PATH...: those parts of Debian's kernel source.
linux_source() {
	cached linux-source linux_source_recipe "$LINUX_SOURCE" "$@"
}

linux_source_recipe() {
	local package=$1 tarball
	shift

	tarball=$(cached linux-tarball linux_tarball_recipe "$package")
	xz -dc -T0 "$tarball/linux.tar.xz" |
		tar -x -C "$out" --no-same-owner --strip-components=1 "${@/#/$package/}"
}

linux_tarball_recipe() {
	deb_unpack "$(host_arch)" . "$1"
	mv "usr/src/$1.tar.xz" "$out/linux.tar.xz"
}

# kernel_make ARCH ARG...: make in the kernel's tools, free of the variables of a make that called us.
kernel_make() {
	local arch=$1
	shift

	quietly env -i PATH="$PATH" make -j"$(nproc)" ARCH="${arch/amd64/x86}" \
		CROSS_COMPILE="$(cross_prefix "$arch")" "$@"
}

# libperf ARCH: include/perf/*.h and lib/libperf.a.
libperf() {
	cached "libperf-$1" libperf_recipe "$1"
}

libperf_recipe() {
	local arch=$1 cross source

	cross=$(cross_prefix "$arch")
	need make "${cross}gcc" xz
	source=$(linux_source tools/{arch,build,include,lib,scripts})

	say "building libperf for $arch"
	kernel_make "$arch" -C "$source/tools/lib/perf" O="$PWD" \
		EXTRA_CFLAGS="-O2 -Wno-error -ffunction-sections -ffile-prefix-map=$source/=" \
		"$PWD/libperf.a" "$PWD/libapi.a"

	# Export only the public API, so that the library's helpers cannot clash with our names.
	"${cross}ld" -r -o libperf.o --whole-archive libperf.a --no-whole-archive libapi.a
	"${cross}objcopy" --localize-hidden --wildcard --keep-global-symbol='*perf_*' libperf.o
	mkdir "$out/lib" "$out/include"
	"${cross}ar" rcs "$out/lib/libperf.a" libperf.o
	cp -r "$source/tools/lib/perf/include/perf" "$out/include"
}
