#!/usr/bin/env bash
# Packs a finished build with every library that it loads; see docs/install.md. It needs Debian and patchelf.
set -euo pipefail
if (($# != 2)); then
    echo "Usage: $0 BUILD_FOLDER ARCHIVE.tar.xz" >&2
    exit 2
fi
root=$(dirname "$0")/..
build=$1 archive=$2
most_bytes=40000000

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
bundle=$work/pointcl-bundle
mkdir -p "$bundle"/{bin,lib,share/proj,licenses}
programs=("$build"/bin/pointcl "$build"/bin/pointcl-bench "$build"/bin/pointcl-test-*)
cp "${programs[@]}" "$build"/bin/*.py "$bundle/bin"
cp "$root/scripts/measure.sh" "$root/LICENSE" "$root/docs/licenses.md" "$bundle"
cp "$(pkg-config --variable=datadir proj)/proj.db" "$bundle/share/proj"

# keep_license PACKAGE
keep_license() { cp "/usr/share/doc/$1/copyright" "$bundle/licenses/$1"; }

# The C and C++ run-times stay the machine's own, since its driver may need newer ones than ours.
system='^(libc|libm|libdl|libpthread|librt|libresolv|libstdc\+\+|libgcc_s)\.so'
while read -r name path; do
    [[ ! $name =~ $system ]] || continue
    cp --dereference "$path" "$bundle/lib/$name"
    if owner=$(dpkg-query --search "*/$name" 2>/dev/null); then keep_license "${owner%%:*}"; fi
done < <(ldd "${programs[@]}" | awk '$2 == "=>" { print $1, $3 }' | sort -u)
# These are compiled in.
for package in cppzmq-dev doctest-dev fonts-dejavu-core libcereal-dev libcli11-dev libeigen3-dev libstb-dev \
    libutfcpp-dev nlohmann-json3-dev opencl-clhpp-headers proj-data; do
    keep_license $package
done
cp -r "$root"/.deps/{laszip,nanoflann}/share/licenses/* "$bundle/licenses" 2>/dev/null || true
cp -r /usr/share/common-licenses "$bundle/licenses"

for file in "$bundle"/bin/pointcl* "$bundle"/lib/*; do
    # shellcheck disable=SC2016 # the loader expands it
    patchelf --set-rpath '$ORIGIN/../lib' "$file"
done

mkdir -p "$(dirname "$archive")"
tar -C "$work" --owner=0 --group=0 -c pointcl-bundle | xz -2 --threads=0 >"$work/archive"
bytes=$(stat -c %s "$work/archive")
if ((bytes >= most_bytes)); then
    echo "The bundle would take $bytes bytes, and must stay under $most_bytes" >&2
    exit 1
fi
mv "$work/archive" "$archive"
echo "Wrote $archive: $((bytes / 1000000)) MB"
