# SPDX-License-Identifier: GPL-2.0-only
#
# The forms in which --kernel takes a kernel. Most tests put a script in QEMU's place, which keeps
# the files that it was given.

load common

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	mkdir bin tmp
	export TMPDIR=$PWD/tmp
	cat >"bin/qemu-system-$(uname -m)" <<-'END'
		#!/bin/sh
		while [ "$1" != -kernel ]; do shift; done
		cat "$2" >booted
		cat "$4" >initramfs
	END
	chmod +x bin/*
	# Any ELF file for this machine passes for a kernel.
	cp /bin/true image
}

teardown() {
	[[ -z $(ls tmp) ]]
}

try() {
	rm -f booted
	PATH=$PWD/bin:$PATH run -255 perf-bpf bench --emulate --kernel "$1" "$PROGS/xdp_filter.bpf.o"
}

# boots PATH [CONFIG]
boots() {
	try "$1"
	cmp image booted
	[[ $(cpio --quiet -i --to-stdout boot/config <initramfs) == "${2-}" ]]
}

# put ROOT PATH: the standard input becomes that file.
put() { install -D -m 644 /dev/stdin "$1/$2"; }

# pack ROOT DEB
pack() {
	printf '%s\n' 'Package: kernel' 'Version: 1' 'Architecture: all' 'Maintainer: a <a@example.org>' \
		'Description: a kernel' | put "$1" DEBIAN/control
	mkdir -p "$(dirname "$2")"
	dpkg-deb --root-owner-group -Zgzip --build "$1" "$2" >/dev/null
}

le32() { printf '%b' "$(printf '\\x%02x' $(($1 & 255)) $(($1 >> 8 & 255)) $(($1 >> 16 & 255)) 0)"; }

# zboot PAYLOAD: an EFI program has more code after it.
zboot() {
	printf 'MZ\0\0zimg' && le32 64 && le32 "$(stat -c %s "$1")" && head -c 48 /dev/zero
	cat "$1" && echo more
}

@test "a package and its directory, in the old layout" {
	put 'old [1]' boot/vmlinuz-6.1.0-9-cloud <image
	echo OLD=y | put 'old [1]' boot/config-6.1.0-9-cloud
	pack 'old [1]' debs/linux-image-6.1.0-9-cloud_1_all.deb
	cp debs/*.deb renamed
	for path in 'old [1]' 'old [1]/boot' 'old [1]'/boot/vmlinuz-* debs debs/*.deb renamed; do
		boots "$path" OLD=y
	done
}

@test "the modules of a package are unpacked only for a guest that wants one" {
	put old boot/vmlinuz-1 <image
	echo OLD=y | put old boot/config-1
	echo 'a module' | put old lib/modules/1/kernel/dummy.ko
	pack old kernel.deb
	echo 'find tmp -name "*.ko" >unpacked' >>"bin/qemu-system-$(uname -m)"
	boots kernel.deb OLD=y
	[[ ! -s unpacked ]]

	PATH=$PWD/bin:$PATH run -255 perf-bpf stat --emulate --kernel kernel.deb --module dummy \
		-e instructions -- true
	grep -aq 'a module' initramfs
}

@test "split packages give the image and the config of one release" {
	for release in 7.9 7.10; do
		if [[ $release == 7.10 ]]; then cat image; else cat /bin/false; fi |
			put "binary$release" "usr/lib/modules/$release/vmlinuz"
		echo "IS=$release" | put "base$release" "usr/lib/modules/$release/config"
		for part in image binary base; do
			pack "$part$release" "debs/linux-$part-${release}_1_all.deb"
		done
	done
	for path in debs/*-7.10_*.deb debs; do boots "$path" IS=7.10; done
	contains "$output" "there are several kernels"

	cp -r {binary,base}7.10/usr .
	boots . IS=7.10

	rm debs/linux-binary-*
	try debs
	contains "$output" "has no kernel image"
	contains "$output" "download linux-binary-RELEASE"
}

@test "an interrupt is reported, and neither it nor SIGKILL leaves the package unpacked" {
	put old boot/vmlinuz-6.1.0-9-cloud <image
	pack old kernel.deb
	# The minus sign makes it our whole process group. "run" waits for all that has our stderr.
	for signal in INT KILL; do
		printf '%s\n' '#!/bin/sh' 'ls tmp >unpacked' "kill -s $signal -- -\$PPID" 'exec sleep 100' >"bin/qemu-system-$(uname -m)"
		for command in "record -b children" "stat -e instructions" "overhead --agent true"; do
			# shellcheck disable=SC2086 # several words
			PATH=$PWD/bin:$PATH run setsid --wait perf-bpf $command --emulate --kernel kernel.deb -- true
			[[ $status != 0 && -s unpacked && -z $(ls tmp) ]]
			[[ $signal == KILL ]] || contains "$output" "interrupted before the guest had finished"
		done
	done
}

@test "a compressed image is unpacked, also inside an EFI program" {
	for tool in gzip zstd xz lz4; do
		$tool -c <image >packed
		boots packed
		zboot packed >efi
		boots efi
	done
}

# bzimage PAYLOAD: one setup sector, and 16 bytes of code before the payload.
bzimage() {
	head -c $((0x1f1)) /dev/zero && printf '\1' && head -c 16 /dev/zero && printf HdrS
	head -c $((0x248 - 0x206)) /dev/zero && le32 16 && le32 "$(stat -c %s "$1")"
	head -c $((1024 - 0x250 + 16)) /dev/zero && cat "$1" && echo more
}

@test "the ELF file inside a bzImage is booted if QEMU can enter it, and else the bzImage" {
	[[ $(uname -m) == x86_64 ]] || skip "only x86 has this format"
	gzip <image >packed
	bzimage packed >without-entry
	printf '\4\0\0\0\10\0\0\0\22\0\0\0Xen\0' >>image
	for tool in gzip zstd xz 'lz4 -l'; do
		$tool -c <image >packed
		[[ $tool == gzip ]] || le32 "$(stat -c %s image)" >>packed
		bzimage packed >whole
		boots whole
	done

	head -c 2000 whole >short
	bzimage image >unknown-format
	for file in without-entry short unknown-format; do
		try $file
		cmp $file booted
	done

	printf '#!/bin/sh\nexit 127\n' | install /dev/stdin bin/lz4
	try whole
	cmp whole booted
}

@test "what is cut short, or no kernel, is named and never booted" {
	gzip <image >packed
	put root boot/vmlinuz-1 <image
	pack root whole.deb
	zboot packed >efi
	for file in packed efi whole.deb; do
		head -c 2000 $file >short
		try short
		[[ ! -e booted && $output =~ "'short' is cut short"|"cannot unpack 'short'" ]]
	done
	echo text | gzip >text
	try text
	contains "$output" "'text' is not a Linux kernel"
	try bin
	contains "$output" "the directory 'bin' has no kernel image"
	run -255 env PATH=/nowhere "$OUT/perf-bpf" bench --emulate --kernel packed "$PROGS/xdp_filter.bpf.o"
	contains "$output" "gzip is not on PATH"
}

@test "a program in the guest reads the kernel's config" {
	kernel=$("$TOP/scripts/fetch" kernel "${OUT##*/}" 6.12)
	put root usr/lib/modules/any/vmlinuz <"$kernel/kernel"
	echo CONFIG_HZ=1234 | put root usr/lib/modules/any/config
	run -0 perf-bpf bench --emulate --timeout 900 --kernel root "$PROGS/bench_kconfig.bpf.o"
	contains "$output" "returned 1234"
}
