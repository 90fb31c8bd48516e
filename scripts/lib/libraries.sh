# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2154 # cached() sets $out
#
# What the build needs and cannot install: libperf, a recent libbpf, and the libraries of another architecture.

SYSROOT_PACKAGES=(libbpf-dev libelf-dev zlib1g-dev libtraceevent-dev libtracefs-dev libpfm4-dev
	libjansson-dev libyaml-dev libncurses-dev libzstd-dev libdw-dev libcapstone-dev)

# sysroot ARCH: headers and static libraries. The C library comes with the cross compiler.
sysroot() {
	cached "sysroot-$1" sysroot_recipe "$1" "${SYSROOT_PACKAGES[@]}"
}

sysroot_recipe() {
	deb_unpack "$1" "$out" "${@:2}"
	find "$out" -name '*.so' -delete
}

# linux_source SOURCE PACKAGE PATH...: those parts of a linux-source package.
linux_source() {
	cached linux-source linux_source_recipe "$@"
}

# Debian compresses the tarball with xz, and Ubuntu with bzip2.
linux_source_recipe() {
	local package

	package=$(cached "$2" linux_tarball_recipe "$1" "$2")
	shift 2
	XZ_OPT=-T0 tar -x -f "$package"/*.tar.* -C "$out" --no-same-owner --strip-components=1 \
		--wildcards --no-wildcards-match-slash "${@/#/*/}"
}

linux_tarball_recipe() {
	deb_unpack "$1" . "$2"
	find usr/src -type f -name "$2.tar.*" -exec mv -t "$out" {} +
}

# Prints the newest linux-source package in this machine's apt sources.
newest_linux_source() {
	command -v apt-get >/dev/null ||
		die "pkg-config does not find libperf; install it (libperf-devel on Fedora)"
	apt_refresh "$(host_arch)"
	private_apt "$(host_arch)" apt-cache pkgnames linux-source- | grep -Ex 'linux-source-[0-9.]+' |
		sort -V | tail -n 1 || die "libperf is built from the kernel's source, and apt offers none"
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
	local arch=$1 cross package source

	cross=$(cross_prefix "$arch")
	need make "${cross}gcc" xz
	package=$(newest_linux_source)
	source=$(linux_source "$(host_arch)" "$package" tools/{arch,build,include,lib,scripts})

	say "building libperf for $arch from $package"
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

# libbpf ARCH: libbpf.o, for the static program. That goes to other machines, and has to open the
# objects that are built there: version 1.4 knows arenas.
libbpf() {
	cached "libbpf-$1" libbpf_recipe "$1"
}

libbpf_recipe() {
	local arch=$1 cross package source flags=()

	cross=$(cross_prefix "$arch")
	need "${cross}gcc" xz
	package=$(newest_linux_source)
	source=$(linux_source "$(host_arch)" "$package" tools/{arch,build,include,lib,scripts})
	grep -q BPF_MAP_TYPE_ARENA "$source/tools/lib/bpf/libbpf.c" ||
		die "the static program needs libbpf 1.4, and $package has an older one; build it on Debian 12 or later"
	[[ -z $cross ]] || flags=(-isystem "$(sysroot "$arch")/usr/include")

	# The kernel's tools refer to this header, but lack it for arm64. The compiler has one.
	mkdir asm
	"${cross}gcc" -M -include asm/bpf_perf_event.h -x c /dev/null |
		grep -o '[^ ]*/asm/bpf_perf_event\.h' | xargs cp -t asm

	say "building libbpf for $arch from $package"
	printf '%s\0' "$source"/tools/lib/bpf/*.c |
		xargs -0 -n 1 -P "$(nproc)" "${cross}gcc" -c -O2 -w -fvisibility=hidden -ffunction-sections \
			-ffile-prefix-map="$source/=" -D_LARGEFILE64_SOURCE -D_FILE_OFFSET_BITS=64 "${flags[@]}" \
			-I. -I"$source"/tools/{lib/bpf,include,include/uapi}
	"${cross}ld" -r -o "$out/libbpf.o" ./*.o
	"${cross}objcopy" --localize-hidden "$out/libbpf.o"
}
