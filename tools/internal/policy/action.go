package policy

import "slices"

// Action is what a finding leads to.
type Action string

// The actions. Exempt is never configured: it marks a finding that an exemption covers.
const (
	Deny     Action = "deny"
	Warn     Action = "warn"
	DryRun   Action = "dryrun"
	Disabled Action = "disabled"
	Exempt   Action = "exempt"
)

// Actions lists what a rule can be set to, strictest first.
var Actions = []Action{Deny, Warn, DryRun, Disabled}

// AtMost returns the milder of the action and the limit.
func (a Action) AtMost(limit Action) Action {
	if slices.Index(Actions, a) < slices.Index(Actions, limit) {
		return limit
	}
	return a
}
