package change

import (
	"cmp"
	"time"

	"curator/internal/gitstore"
	"curator/internal/scan"
	"curator/internal/secrets"
)

// Proposal is a change that has not landed: one that a run plans, or one that waits for a person.
// Its JSON is an entry of the stored queue.
type Proposal struct {
	ID string `json:"id"`
	// In the queue, Intent has only its action, skills, umbrella and reason, so that listing stays cheap.
	// IntentBlob then holds all of it.
	Intent
	IntentBlob gitstore.ID `json:"intent"`
	// Inputs maps each skill to its [Fingerprint] when the proposal was made.
	Inputs map[string]gitstore.ID `json:"inputs"`
	// Commit is its commit on the review branch, as last built.
	Commit gitstore.ID `json:"commit,omitzero"`

	Actor   Actor     `json:"actor"`
	Session string    `json:"session,omitempty"`
	Tool    string    `json:"tool,omitempty"`
	Run     string    `json:"run,omitempty"`
	Created time.Time `json:"created"`

	// Why says why it waits.
	Why      string   `json:"why,omitempty"`
	Approval Approval `json:"care,omitempty"`
	// OverPin and OverLock say that it changes a pinned or a locked skill, which accepting it allows.
	OverPin  bool `json:"over_pin,omitempty"`
	OverLock bool `json:"over_lock,omitempty"`
	// NeverOutdated is set where the proposal holds work that exists nowhere else.
	NeverOutdated bool `json:"lasting,omitempty"`
	// IdleSince is set on an idle archive, which any later use outdates.
	IdleSince time.Time `json:"idle_since,omitzero"`
	// Hold is set on a change that came in by sync.
	Hold *Hold `json:"hold,omitempty"`

	// ByModel and Unfound are what a run's planner knows, for deciding whether the change waits.
	// Unfound lists the skills that the agent's index would no longer lead to.
	ByModel bool     `json:"-"`
	Unfound []string `json:"-"`
}

// Approval is how deliberately a proposal must be accepted.
type Approval string

// The kinds of approval.
const (
	// Routine proposals land with run --yes.
	Routine Approval = ""
	// Flagged proposals failed a check. They land with accept, also with --all.
	Flagged Approval = "flagged"
	// OneByOne proposals land only when accepted by their id.
	OneByOne Approval = "one-by-one"
)

// Hold is the share of the last sync's merge that one proposal stands for.
type Hold struct {
	// Parts are as [PartsOf] names them.
	Parts []string `json:"parts"`
	// Digest identifies their files, before and after, so that what was reviewed is what lands.
	Digest gitstore.ID `json:"digest"`
	// Findings are accepted along with the proposal.
	Findings []scan.Finding `json:"findings,omitempty"`
	// Authors are git's names for those who made the change.
	Authors []string `json:"authors,omitempty"`
	// Rejections are the commits by which other people turned down something that is live here.
	Rejections []gitstore.ID `json:"rejections,omitempty"`
}

// Target returns the umbrella of a merge, or else the first skill.
func (p Proposal) Target() string { return cmp.Or(p.Into, p.Skills[0]) }

// Title returns the first line of the proposal's commit.
func (p Proposal) Title() string { return Subject(p.Action, p.Skills, p.Into) }

// Await makes the proposal wait for a person, if the merge that it builds needs one. The summary may be nil.
func (p *Proposal) Await(s *Summary) {
	var why string
	approval := Flagged
	switch {
	case s == nil:
		return
	case len(s.Conflicts) > 0:
		why, approval = "its skills disagree on "+secrets.Mask(s.Conflicts[0].Topic), OneByOne
	case len(s.Superseded) > 0:
		why = "it supersedes text"
	case s.Widens:
		why = "it shows a skill on more platforms"
	default:
		return
	}
	// A routine reason would hide why --yes does not land it.
	if p.Approval == Routine || p.Why == "" {
		p.Why = why
	}
	if p.Approval != OneByOne {
		p.Approval = approval
	}
}

// SetInputs records the proposal's skills as they are in a tree.
func (p *Proposal) SetInputs(tree gitstore.Tree) {
	p.Inputs = map[string]gitstore.ID{}
	for _, skill := range p.Subjects() {
		p.Inputs[skill] = Fingerprint(tree, skill)
	}
}
