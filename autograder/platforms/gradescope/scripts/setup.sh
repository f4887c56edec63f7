#!/usr/bin/env bash
# Gradescope runs this once, as root, to build the image.
set -euo pipefail

source=/autograder/source
home=/opt/autograder
python=$home/bin/python
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# Student code runs as another user, who must be able to read Python and nothing of the assignment.
umask 022
chmod 700 /autograder

export PIP_ROOT_USER_ACTION=ignore PIP_DISABLE_PIP_VERSION_CHECK=1
needed=()
python3 -m pip --version >/dev/null 2>&1 || needed+=(python3-pip)
[[ $(/sbin/ldconfig -p) == *libseccomp.so* ]] || needed+=(libseccomp2)
if ((${#needed[@]})); then
    apt-get update
    DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends "${needed[@]}"
fi

# Ubuntu 22.04 has Python 3.10, and only a release candidate of 3.11.
python3 -m pip install --quiet --no-cache-dir --target "$scratch/installer" 'py-rattler==0.30.*'
PYTHONPATH=$scratch/installer python3 "$source/install_python.py" "$(cat "$source/python-version")" "$home" "$scratch/cache"

"$python" -m pip install --quiet --no-cache-dir -r "$source/requirements.txt"
packages=$("$python" -I -c 'import sysconfig; print(sysconfig.get_path("purelib"))')
rm -rf "$packages/autograder"
cp -r "$source/package/autograder" "$packages/"
"$python" -m compileall -q "$packages/autograder"
chmod -R a+rX "$home"

# A package that can't grade fails here, rather than on a student.
"$python" -I -m autograder.platforms.gradescope.rehearse /autograder
