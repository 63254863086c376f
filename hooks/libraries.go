package hooks

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"curator/hooks/watch"
	"curator/internal/agent"
	"curator/internal/library/layout"
	"curator/internal/links"
	"curator/repo"
)

// AnswerAll handles one call for every library of a hook entry: those that the agent reads, and those that it is only
// kept out of. It needs no settings in them, and loads those only to write. Problems go to each one's Warn.
func AnswerAll(ctx context.Context, read, guarded []*repo.Repo, call agent.Call) Reply {
	libraries := read
	if writesByPath(call) {
		libraries = slices.Concat(read, guarded)
	}
	var notices []string
	for i, r := range libraries {
		reply := answer(ctx, r, call, libraries, read)
		if reply.Refusal != "" {
			// A call that is refused has no second hook, which would end its leases.
			for _, earlier := range libraries[:i] {
				endLease(earlier, call)
			}
			return reply
		}
		if reply.Notice != "" {
			notices = append(notices, reply.Notice)
		}
	}
	return Reply{Notice: strings.Join(notices, "\n")}
}

// writesByPath reports whether a call could change a library that the agent loads no skills from.
func writesByPath(call agent.Call) bool {
	byName := []agent.ToolKind{agent.WritesNothing, agent.ReadsFile, agent.LoadsSkill, agent.ManagesSkills}
	return call.AtTool() && !slices.Contains(byName, call.Kind())
}

func endLease(r *repo.Repo, call agent.Call) {
	for _, lease := range slices.Backward(watchOf(r).Leases()) {
		if lease.Is(keyOf(call)) {
			lease.End()
			return
		}
	}
}

// linksTo returns a function that lists the links from agents' folders to a skill. It reads nothing until it is called.
func (h *hook) linksTo() func(skill string) []string {
	read := sync.OnceValues(h.Links)
	return func(skill string) []string {
		record, _ := read() // Every write warns of a record that cannot be read.
		return record.To(skill)
	}
}

// repairLinks puts back the links to locked skills that a call removed.
func (h *hook) repairLinks(ctx context.Context) (notices []string) {
	record, _ := h.Links()
	if len(record.Links) == 0 {
		return nil
	}
	var broken []links.Step
	for _, skill := range h.marks().With(layout.Locked) {
		for _, at := range record.To(skill.Path) {
			if target, _ := record.Target(at); target != skill.Path {
				broken = append(broken, links.Step{At: at, Skill: skill.Path})
			}
		}
	}
	if len(broken) == 0 {
		return nil
	}
	h.warn(h.Share(ctx, nil))
	for _, link := range broken {
		outcome := "has been put back."
		if target, _ := record.Target(link.At); target != link.Skill {
			outcome = "cannot be put back while something else is there. Take that away, and tell the user."
		}
		h.log(watch.PutBack, link.Skill)
		notices = append(notices, fmt.Sprintf("The user has locked the skill %q. Its link %s changed during this call, "+
			"and %s", link.Skill, link.At, outcome))
	}
	return notices
}
