package console

import (
	"net/url"

	"curator/internal/change"
	"curator/internal/gitstore"
	"curator/internal/history"
)

// entry is a commit or a proposal.
type entry struct {
	history.Entry
	proposal *change.Proposal
	// number counts commits from the first.
	number     int
	reverts    gitstore.ID
	touched    []string
	searchable string
}

func newEntry(logged history.Entry) *entry {
	e := &entry{Entry: logged}
	e.searchable = searchable(append([]string{e.ID, e.ShownID, e.Subject, e.Reason, e.Author}, e.subjects()...)...)
	return e
}

func (e *entry) shortHash() string { return e.Commit.String()[:12] }

// url names a proposal by its id, which outlasts its commit and still leads to the change once it has landed.
func (e *entry) url() string {
	if e.proposal != nil {
		return "/changes/" + e.ID
	}
	return "/changes/" + e.shortHash()
}

// urlFor leads to the part of the change that is one skill's.
func (e *entry) urlFor(c *card) string { return e.url() + "?skill=" + url.QueryEscape(c.Path) }

func (e *entry) link() link {
	if e == nil {
		return link{}
	}
	return link{e.Subject, e.url()}
}

func (e *entry) event(source string) event {
	tag := string(e.Actor)
	if e.proposal != nil {
		tag = "proposal"
	}
	return event{
		Time: e.Time, Source: source, Title: e.Subject, URL: e.url(), Detail: excerpt(e.Reason, 160), Tag: tag,
		skills: e.subjects(), session: e.Session,
	}
}

// subjects puts the umbrella first, as lists show only a few.
func (e *entry) subjects() []string {
	if e.Into == "" {
		return e.Skills
	}
	return append([]string{e.Into}, keep(e.Skills, func(skill string) bool { return skill != e.Into })...)
}
