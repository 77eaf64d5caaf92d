#!/bin/sh
# Usage: install.sh [FOLDER]
# Applies a rendered bundle in stages, then removes what an earlier rendering had and this one has not.
set -eu
bundle=${1:-.}
# shellcheck source=scripts/owned.sh
. "$(dirname "$0")/owned.sh"
kept='' applied=''

# Prints a line for each object in a folder that some Gatekeeper pod has yet to take in.
behind() {
	# shellcheck disable=SC2016
	each='{{if ne .kind "SyncSet"}}{{$o := .}}{{range .status.byPod}}
{{- if or .errors (ne .observedGeneration $o.metadata.generation)}}{{$o.kind}} {{$o.metadata.name}} {{.errors}}{{"\n"}}{{end}}
{{- else}}{{$o.kind}} {{$o.metadata.name}}{{"\n"}}{{end}}{{end}}'
	kubectl get -k "$1" -o go-template="{{range .items}}$each{{else}}$each{{end}}"
}

apply() {
	rendered=$(kubectl kustomize "$bundle/$1")
	[ -n "$rendered" ] || return 0
	kubectl apply -k "$bundle/$1"
	uids=$(kubectl get -k "$bundle/$1" --no-headers -o custom-columns=:metadata.uid)
	kept="$kept $uids" applied="$applied $1 "
}

await() {
	case "$applied" in *" $1 "*) ;; *) return 0 ;; esac
	tries=0
	until waiting=$(behind "$bundle/$1") && [ -z "$waiting" ]; do
		tries=$((tries + 1))
		if [ "$tries" -gt 240 ]; then
			printf 'Gatekeeper has not taken in:\n%s\nRun "evenkeel doctor".\n' "$waiting" >&2
			exit 1
		fi
		sleep 0.5
	done
}

apply templates
await templates
# A Constraint's kind is a CRD that Gatekeeper makes from its template.
for name in $(kubectl get constrainttemplates -l evenkeel/owner=render --no-headers -o custom-columns=:metadata.name); do
	kubectl wait --timeout=120s --for=jsonpath='{.status.created}'=true "constrainttemplate/$name" >/dev/null
	kubectl wait --timeout=120s --for=condition=Established "crd/$name.constraints.gatekeeper.sh" >/dev/null
done
apply constraints
apply mutations
if [ -f "$bundle/sync/kustomization.yaml" ]; then
	apply sync
fi
# An old mutator may conflict with its successor, so pruning comes before waiting.
remove evenkeel/owner=render "$kept"
await constraints
await mutations
