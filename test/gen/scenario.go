package gen

import (
	"fmt"
	"math/rand/v2"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Scenario is one namespace of random workloads and PDBs.
type Scenario struct {
	Namespace string
	// Objects is what a user would write. Running is the same with each workload at its autoscaler's minimum.
	Objects, Running []client.Object
	// Pods is how many pods Running makes.
	Pods int
}

func pick[T any](random *rand.Rand, options ...T) T { return options[random.IntN(len(options))] }

// NewScenario draws a scenario.
func NewScenario(random *rand.Rand, namespace string) Scenario {
	s := Scenario{Namespace: namespace}
	s.add(Namespace(namespace, nil, nil))
	for _, name := range []string{"web", "api", "db"}[:1+random.IntN(3)] {
		s.addWorkload(random, name)
	}
	integerMinimum := false
	for _, name := range []string{"first", "second"}[:pick(random, 1, 1, 1, 2)] {
		minimum, maximum := pick(random, "0", "1", "1", "2", "3", "1%", "50%", "66%", "67%", "80%"), ""
		if random.IntN(3) == 0 {
			minimum, maximum = "", pick(random, "1", "2", "1%", "34%", "100%")
		}
		budget := PDB(namespace, name, minimum, maximum, randomSelector(random))
		integerMinimum = integerMinimum || minimum != "" && budget.Spec.MinAvailable.StrVal == ""
		s.add(budget)
	}
	// Under an integer minAvailable the verdict would depend on when the Job ends.
	if !integerMinimum && random.IntN(4) == 0 {
		s.add(Job(namespace, "migrate", Labels{"app": "shop"}))
		s.Pods++
	}
	return s
}

func (s *Scenario) add(object client.Object) {
	s.Objects, s.Running = append(s.Objects, object), append(s.Running, object)
}

func (s *Scenario) addWorkload(random *rand.Rand, name string) {
	labels := Labels{"app": pick(random, "shop", "shop", "shop", "other"), "component": name}
	if random.IntN(4) == 0 {
		labels["canary"] = "true"
	}
	stateful := name == "db" || random.IntN(4) == 0
	build := func(replicas int32) client.Object {
		if stateful {
			return StatefulSet(s.Namespace, name, replicas, labels)
		}
		return Deployment(s.Namespace, name, replicas, labels)
	}
	written := pick[int32](random, -1, 0, 1, 1, 2, 3, 4)
	running := max(written, -written)
	s.Objects = append(s.Objects, build(written))
	if written != 0 && random.IntN(3) == 0 {
		running = 1 + random.Int32N(3)
		s.add(HPA(build(written), running))
	}
	s.Running = append(s.Running, build(running))
	s.Pods += int(running)
}

func randomSelector(random *rand.Rand) *metav1.LabelSelector {
	where := func(key string, operator metav1.LabelSelectorOperator, values ...string) *metav1.LabelSelector {
		return &metav1.LabelSelector{MatchExpressions: []metav1.LabelSelectorRequirement{{Key: key, Operator: operator, Values: values}}}
	}
	mixed := where("canary", metav1.LabelSelectorOpDoesNotExist)
	mixed.MatchLabels = Labels{"app": "shop"}
	return pick(random,
		Match(Labels{"app": "shop"}), Match(Labels{"app": "shop"}), Match(Labels{"app": "shop", "component": "web"}),
		Match(Labels{"component": "api"}), Match(nil), nil, mixed,
		where("component", metav1.LabelSelectorOpIn, "web", "db"),
		where("component", metav1.LabelSelectorOpNotIn, "web"),
		where("canary", metav1.LabelSelectorOpExists),
		where("pod-template-hash", metav1.LabelSelectorOpExists),
		where("apps.kubernetes.io/pod-index", metav1.LabelSelectorOpNotIn, "0"),
		Match(Labels{"statefulset.kubernetes.io/pod-name": fmt.Sprintf("%s-%d", pick(random, "web", "db"), random.IntN(2))}),
		Match(Labels{"job-name": "migrate"}),
	)
}
