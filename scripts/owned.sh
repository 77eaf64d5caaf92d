# shellcheck shell=sh

# remove SELECTOR UIDS deletes the labelled objects, except those with the UIDs.
# The controller goes first, or it would write its objects back; then the Constraints, which wait on mutators.
remove() {
	served=$(kubectl api-resources --verbs=list -o name)
	for kinds in \
		'deployments\.apps' \
		'evenkeel.*\.constraints\.gatekeeper\.sh' \
		'(assign|assignmetadata|modifyset)\.mutations\.gatekeeper\.sh' \
		'(constrainttemplates\.templates|syncsets\.syncset)\.gatekeeper\.sh' \
		'configmaps|serviceaccounts|(cluster)?role(binding)?s\.rbac\.authorization\.k8s\.io'; do
		for kind in $(echo "$served" | grep -Ex "$kinds"); do
			found=$(kubectl get "$kind" --all-namespaces -l "app.kubernetes.io/part-of=evenkeel,$1" \
				-o jsonpath='{range .items[*]}{.metadata.uid} {.metadata.name} {.metadata.namespace}{"\n"}{end}')
			stale=$(echo "$found" | while read -r uid name namespace; do
				case "$2" in *"$uid"*) ;; *) echo "${namespace:-default} $name" ;; esac
			done)
			for namespace in $(echo "$stale" | cut -d' ' -f1 | sort -u); do
				echo "$stale" | sed -n "s/^$namespace //p" |
					xargs kubectl delete "$kind" --namespace "$namespace" --ignore-not-found --warnings-as-errors=false
			done
		done
	done
}
