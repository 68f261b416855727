#!/bin/bash
# The packages' program is static, so it holds other people's libraries, and must meet their terms.
#   library_terms.sh licences INPUTS FOLDER   writes their licences, and what the LGPL asks for to relink
#   library_terms.sh sources INPUTS FOLDER    downloads their sources
# INPUTS is the linker's --trace. Debian's package database tells where each of those files came from.
set -euo pipefail
action=$1 inputs=$2 folder=$3

# Prints "package source-package version" for each library, once.
origins() {
  local file owner
  grep '^/' "$inputs" | sort -u | while read -r file; do
    [[ $file != "$PWD"/* ]] || continue
    owner=$(dpkg-query -S "$(realpath -s "$file")" 2>/dev/null || dpkg-query -S "$(realpath "$file")") || {
      echo "$file is from no Debian package, so its licence is not known" >&2
      exit 1
    }
    # shellcheck disable=SC2016
    dpkg-query -Wf '${Package} ${source:Package} ${source:Version}\n' "${owner%%: *}"
  done | sort -u -k2,2
}

write_licences() {
  local package source version
  mkdir -p "$folder/texts"
  cat >"$folder/README" <<EOF
The program rdclink in this package is linked statically with the libraries below. The file of each
name has its copyright and terms. What those call /usr/share/common-licenses is in the folder texts.

Some are under the GNU Lesser General Public License. You may change them, link rdclink with your
version, and reverse engineer it to debug that. Unpack rdclink-source.tar.gz, and run:

  make build/rdclink-static LDFLAGS=-L/folder/of/your/library

The libraries' sources are published beside this package, as rdclink-*-library-sources. They are these
source packages of $(. /etc/os-release && echo "$PRETTY_NAME"):

EOF
  while read -r package source version; do
    cp "/usr/share/doc/$package/copyright" "$folder/$source"
    echo "  $source $version" >>"$folder/README"
  done <<<"$libraries"
  cp -L /usr/share/common-licenses/* "$folder/texts"
  tar -czf "$folder/rdclink-source.tar.gz" --owner=0 --group=0 Makefile LICENSE cmake include src
}

download_sources() {
  mkdir -p "$folder" && cd "$folder"
  awk '{ print $2 "=" $3 }' <<<"$libraries" | xargs apt-get source --download-only --only-source
}

libraries=$(origins)
if [[ $action == licences ]]; then write_licences; else download_sources; fi
