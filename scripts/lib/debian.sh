# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# Debian packages of any architecture, unpacked and not installed. apt runs with the machine's
# sources and a state directory of its own, so it needs no root and changes nothing outside the cache.

# private_apt ARCH TOOL ARG...: runs apt-get or apt-cache as on an ARCH machine with no packages.
private_apt() {
	local arch=$1 tool=$2 state=$CACHE/apt-$1
	shift 2

	APT_CONFIG=$state/apt.conf LC_ALL=C "$tool" -o "APT::Architecture=$arch" \
		-o "APT::Architectures=$arch" "$@"
}

# The machine's apt.conf.d is read for its proxies, but its hooks act on the machine's own state.
apt_configure() {
	local state=$CACHE/apt-$1

	mkdir -p "$state/lists/partial" "$state/archives/partial" "$state/empty"
	: >"$state/status"
	{
		apt-config dump Acquire::http Acquire::https Acquire::Check-Valid-Until \
			Acquire::Check-Date
		cat <<-EOF
			Dir::Etc::Parts "$state/empty";
			Dir::State "$state";
			Dir::State::status "$state/status";
			Dir::Cache "$state";
			Acquire::Languages "none";
			Acquire::Retries "3";
			APT::Install-Recommends "false";
			APT::Sandbox::User "$(id -un)";
		EOF
	} >"$state/apt.conf"
}

# Superseded versions leave the archive, so lists older than an hour are not trusted.
apt_refresh() (
	local arch=$1 stamp=$CACHE/apt-$1/refreshed

	command -v apt-get >/dev/null || die "fetching Debian's packages needs apt-get"
	cache_lock "apt-$arch"
	[[ -z $(find "$stamp" -mmin -60 2>/dev/null) ]] || return 0

	apt_configure "$arch"
	quietly private_apt "$arch" apt-get update
	private_apt "$arch" apt-cache show libc6 >/dev/null 2>&1 ||
		die "this machine's apt sources are unreachable, or have no $arch packages"
	touch "$stamp"
)

# deb_closure ARCH PACKAGE...: prints the packages and all that they depend on.
deb_closure() {
	local arch=$1
	shift

	apt_refresh "$arch"
	private_apt "$arch" apt-get --simulate install "$@" | awk '$1 == "Inst" { print $2 }'
}

# deb_depends ARCH PACKAGE: prints what the newest version depends on directly.
deb_depends() {
	apt_refresh "$1"
	private_apt "$1" apt-cache depends "$2" | awk '$1 == "Depends:" { print $2 }'
}

# deb_unpack ARCH DIR PACKAGE...: for recipes, since it downloads to the current directory.
deb_unpack() {
	local arch=$1 dir=$2 deb
	shift 2

	apt_refresh "$arch"
	say "fetching for $arch: $*"
	quietly private_apt "$arch" apt-get download "$@"
	for deb in ./*.deb; do
		dpkg-deb --extract "$deb" "$dir"
		rm "$deb"
	done
}
