#!/bin/sh
# Usage: kube-assets.sh [VERSION]
# Prints PATH with the control plane's binaries first: from KUBEBUILDER_ASSETS or PATH, else from conda-forge.
# A version always comes from conda-forge.
set -eu
PATH=${KUBEBUILDER_ASSETS:+$KUBEBUILDER_ASSETS:}$PATH
missing=
for program in etcd kube-apiserver kube-controller-manager kube-scheduler kubectl; do
	command -v $program >/dev/null || missing="$missing $program"
done
if [ -n "$missing${1:-}" ]; then
	version=${1:-1.34}
	if ! bin=$("$(dirname "$0")/tool.sh" "kubernetes-$version" "kubernetes-server=$version" "kubernetes-client=$version" etcd); then
		echo "Or put${missing:- them} on PATH, or in the folder that KUBEBUILDER_ASSETS names." >&2
		exit 2
	fi
	PATH=$bin:$PATH
fi
echo "$PATH"
