package syncer

import "github.com/prometheus/client_golang/prometheus"

var (
	annotatedNamespaces = prometheus.NewGauge(prometheus.GaugeOpts{
		Name: "evenkeel_sync_annotated_namespaces", Help: "Namespaces that have a node-selector annotation.",
	})
	invalidAnnotations = prometheus.NewGauge(prometheus.GaugeOpts{
		Name: "evenkeel_sync_invalid_annotations", Help: "Namespaces whose annotation does not parse.",
	})
	changes = prometheus.NewCounterVec(prometheus.CounterOpts{
		Name: "evenkeel_sync_changes_total", Help: "Writes to mutators and Constraints.",
	}, []string{"verb"})
)
