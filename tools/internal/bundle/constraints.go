package bundle

import (
	"maps"
	"slices"

	"github.com/open-policy-agent/gatekeeper/v3/pkg/mutation/match"
	"github.com/open-policy-agent/gatekeeper/v3/pkg/util"

	"evenkeel/tools/internal/mutators"
	"evenkeel/tools/internal/policy"
	"evenkeel/tools/internal/resource"
)

// ConstraintAPIVersion is that of every Constraint.
const ConstraintAPIVersion = "constraints.gatekeeper.sh/v1beta1"

type constraintSpec struct {
	EnforcementAction string         `json:"enforcementAction"`
	Scoped            []scopedAction `json:"scopedEnforcementActions,omitempty"`
	Match             match.Match    `json:"match"`
	Parameters        map[string]any `json:"parameters"`
}

type scopedAction struct {
	Action policy.Action       `json:"action"`
	Points []map[string]string `json:"enforcementPoints"`
}

// plan is one Constraint in the making. Gatekeeper evaluates each Constraint afresh, so all the rules of a
// family that share an action share a Constraint, and with it their searches of the inventory.
type plan struct {
	family, name     string
	action           policy.Action
	report           string
	rules            map[string]*ruleScope
	kinds            map[string][]string
	admission, audit bool
}

func newPlan(family, name string, action policy.Action, report string) *plan {
	return &plan{
		family: family, name: family + "-" + name, action: action, report: report,
		rules: map[string]*ruleScope{}, kinds: map[string][]string{},
	}
}

func (r *Renderer) cover(p *plan, rule *policy.Rule, admission, audit policy.Kinds) {
	if len(admission)+len(audit) == 0 {
		return
	}
	if p.rules[rule.ID] == nil {
		p.rules[rule.ID] = &ruleScope{ExcludeNamespaces: r.Config.Rules[rule.ID].ExcludeNamespaces}
	}
	add := func(names *[]string, kinds policy.Kinds) {
		for _, kind := range kinds {
			*names = append(*names, kind.Kind)
			if !slices.Contains(p.kinds[kind.Group], kind.Kind) {
				p.kinds[kind.Group] = append(p.kinds[kind.Group], kind.Kind)
			}
		}
	}
	add(&p.rules[rule.ID].Admission, admission)
	add(&p.rules[rule.ID].Audit, audit)
	p.admission, p.audit = p.admission || len(admission) > 0, p.audit || len(audit) > 0
}

// enforce adds to the plan the writes and audits for which the rule takes the plan's action.
func (r *Renderer) enforce(p *plan, rule *policy.Rule) {
	action, limits := r.Config.Action(rule), r.Config.Admission
	if action == p.action {
		r.cover(p, rule, r.Config.InCluster(rule.Admission.Always), r.Config.InCluster(rule.Audit))
	}
	if action.AtMost(limits.PDBWrites) == p.action {
		r.cover(p, rule, r.Config.InCluster(rule.Admission.PDBWrites), nil)
	}
	if action.AtMost(limits.OtherWrites) == p.action {
		r.cover(p, rule, r.Config.InCluster(rule.Admission.OtherWrites), nil)
	}
}

func (r *Renderer) constraints(withAnnotations bool) (files []File, err error) {
	var plans []*plan
	families, members := policy.Families(slices.DeleteFunc(r.Enabled(), func(rule *policy.Rule) bool { return rule.WithAnnotationMutators }))
	for _, family := range families {
		for _, action := range []policy.Action{policy.Deny, policy.Warn, policy.DryRun} {
			enforced := newPlan(family, string(action), action, "enforced")
			for _, rule := range members[family] {
				r.enforce(enforced, rule)
			}
			plans = append(plans, enforced)
		}
		// An excluded namespace gives no result at all, so exempt findings need a Constraint that never denies.
		exempt := newPlan(family, "exempt", policy.DryRun, "exempt")
		for _, rule := range members[family] {
			r.cover(exempt, rule, nil, r.Config.InCluster(rule.Audit))
		}
		plans = append(plans, exempt)
	}
	if withAnnotations {
		plans = append(plans, r.annotationPlans()...)
	}
	for _, p := range plans {
		if len(p.rules) == 0 {
			continue
		}
		constraint, err := r.constraint(resource.Render, p)
		if err != nil {
			return nil, err
		}
		files = append(files, File{Constraints + "/" + p.name + ".yaml", []*resource.Object{constraint}})
	}
	return files, nil
}

func (r *Renderer) annotationPlans() (plans []*plan) {
	for _, rule := range r.Enabled() {
		if rule.WithAnnotationMutators {
			p := newPlan(rule.Family, rule.ID, r.Config.Action(rule), "enforced")
			r.enforce(p, rule)
			plans = append(plans, p)
		}
	}
	return plans
}

// AnnotationConstraints renders the Constraints that ship along with the annotation mutators.
func (r *Renderer) AnnotationConstraints(owner resource.Owner) (constraints []*resource.Object, err error) {
	for _, p := range r.annotationPlans() {
		constraint, err := r.constraint(owner, p)
		if err != nil {
			return nil, err
		}
		constraints = append(constraints, constraint)
	}
	return constraints, nil
}

// Offline renders one Constraint that reports every audit finding of a family's rules, exempt or not.
// Offline there is no syncing to pay for, so every integration is on.
func (r *Renderer) Offline(family string, rules []*policy.Rule) (*resource.Object, error) {
	p := newPlan(family, "offline", policy.DryRun, "all")
	for _, rule := range rules {
		r.cover(p, rule, nil, rule.Audit)
	}
	return r.constraint(resource.Render, p)
}

func (r *Renderer) constraint(owner resource.Owner, p *plan) (*resource.Object, error) {
	_, members := policy.Families(r.Catalog.Rules)
	program, err := r.Catalog.Link(members[p.family])
	if err != nil {
		return nil, err
	}
	values := r.parameters
	values.Rules, values.Family, values.Report = p.rules, p.family, p.report
	spec := constraintSpec{EnforcementAction: string(p.action)}
	if spec.Parameters, err = values.declared(program); err != nil {
		return nil, err
	}
	for _, group := range slices.Sorted(maps.Keys(p.kinds)) {
		spec.Match.Kinds = append(spec.Match.Kinds, match.Kinds{APIGroups: []string{group}, Kinds: slices.Sorted(slices.Values(p.kinds[group]))})
	}
	if p.report == "enforced" {
		spec.Match.ExcludedNamespaces = mutators.Wildcards(r.Config.ExemptNamespaces)
	}
	if p.admission != p.audit {
		point := util.AuditEnforcementPoint
		if p.admission {
			point = util.WebhookEnforcementPoint
		}
		spec.EnforcementAction = string(util.Scoped)
		spec.Scoped = []scopedAction{{p.action, []map[string]string{{"name": point}, {"name": util.GatorEnforcementPoint}}}}
	}
	return resource.New(owner, resource.ConstraintWave, ConstraintAPIVersion, ConstraintKind(p.family), owner.Name(p.name), spec), nil
}
