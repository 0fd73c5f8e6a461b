#!/usr/bin/env bash
# Gradescope runs this once, as root, to build the image. Otter's own script installs under /root, where
# the user who runs students' code could not read Python. The system's python3 is left alone.
set -euo pipefail
umask 022
source=$(cd "$(dirname "$0")" && pwd)
home=/opt/treebook
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

export DEBIAN_FRONTEND=noninteractive
apt-get update
apt-get install -y --no-install-recommends ca-certificates libseccomp2 wget

if ! mamba=$(command -v mamba || command -v micromamba); then
    wget -nv -O "$scratch/miniforge.sh" \
        "https://github.com/conda-forge/miniforge/releases/download/25.3.1-0/Miniforge3-Linux-$(uname -m).sh"
    bash "$scratch/miniforge.sh" -b -p "$scratch/miniforge"
    mamba=$scratch/miniforge/bin/mamba
fi
rm -rf "$home"
CONDA_PKGS_DIRS=$scratch/packages PIP_NO_CACHE_DIR=1 \
    "$mamba" env create --yes --prefix "$home/python" --file "$source/environment.yml"

# Students' code imports the kit. The rest of the source stays where only root can read it.
cp -r "$source/kit" "$home/kit"
"$home/python/bin/python" -m compileall -q "$home/kit" "$source/staff"
chmod -R a+rX "$home"

# A broken image should fail now, and not on a student's work. This also builds matplotlib's list of fonts.
mkdir "$scratch/trial"
cp -r "$source" "$scratch/trial/source"
cp -r "$source/staff/all-right" "$scratch/trial/submission"
cp "$source/run_autograder" "$scratch/trial/"
bash "$scratch/trial/run_autograder"
"$home/python/bin/python" - "$scratch/trial/results/results.json" <<'PYTHON'
import json, sys

with open(sys.argv[1]) as file:
    report = json.load(file)
if failed := [f"{test['name']}: {test['output']}" for test in report["tests"] if test["status"] != "passed"]:
    sys.exit("\n".join(["The reference answers do not earn full marks in this image.", *failed]))
print(f"The reference answers earn full marks: {report['score']:g}.")
PYTHON
