package hooks

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"curator/hooks/watch"
	"curator/internal/agent"
	"curator/internal/change"
	"curator/internal/history"
	"curator/internal/library/layout"
	"curator/internal/regular"
	"curator/internal/skillmd"
	"curator/internal/text"
	"curator/repo"
	"curator/transitions"
)

// A result is what came of an ask for a skill that had left the index.
type result struct {
	ask
	// lead is from before any restore.
	lead history.Lead
	// file has the text now. It is "" if the agent is not to be sent there.
	file string
	// err says why an archived skill could not come back.
	err error
}

// wayBack restores the skills that a run archived, and finds where the others are. Each skill is answered once.
func (h *hook) wayBack(ctx context.Context, asks []ask) (results []result) {
	if asks = h.mayBeAway(asks); len(asks) == 0 {
		return nil
	}
	h.prepare()
	view, err := h.View()
	if err != nil {
		h.warn(err)
		return nil
	}
	leads := history.NewLeads(view)
	for _, a := range asks {
		lead, isAway := a.follow(leads)
		isAnswered := slices.ContainsFunc(results, func(b result) bool { return b.lead.Path == lead.Path })
		if isAway && !isAnswered && !h.isForPersonOnly(a, lead) && (a.name == "" || !h.isLiveElsewhere(a.name)) {
			results = append(results, result{ask: a, lead: lead})
		}
	}
	h.warn(view.Close())
	return h.settle(ctx, results)
}

// isForPersonOnly reports whether the model asked by name for a skill that its agent lets only a person call.
func (h *hook) isForPersonOnly(a ask, lead history.Lead) bool {
	if a.name == "" || a.linked != "" || a.creates || h.call.Moment() == agent.OnPrompt || h.call.Agent().HooksUnknownSkills {
		return false
	}
	dir := lead.Archive
	if dir == "" {
		dir = lead.Holder()
	}
	data, _ := regular.ReadFile(h.Abs(dir + "/" + skillmd.FileName))
	return slices.ContainsFunc(skillmd.Fields(skillmd.FileName, data), skillmd.Field.IsManualOnly)
}

// settle makes the restores, and fills in each result's file.
func (h *hook) settle(ctx context.Context, results []result) []result {
	for i := range results {
		a := &results[i]
		a.file = a.lead.File
		if a.lead.Fate == history.Archived {
			a.err = h.restore(ctx, *a)
			if a.err == nil && layout.Within(a.file, a.lead.Archive) {
				a.file = layout.Rebase(a.file, a.lead.Archive, a.lead.Holder())
			}
		}
		isRefused := errors.As(a.err, new(*transitions.HeldError))
		if a.lead.Fate == history.PutAway || isRefused || len(h.Settings.Disabled[a.lead.Name]) > 0 {
			a.file = ""
		}
		if a.lead.Fate == history.Archived && a.err == nil && a.file != "" {
			h.warn(h.watch.Note(watch.Restored, h.restoredKey(a.lead.Name), a.file))
		}
	}
	return results
}

func (h *hook) restoredKey(name string) string { return h.call.Session + " " + text.Fold(name) }

func (h *hook) restore(ctx context.Context, a result) error {
	reason := "The agent asked for %s, which a run had archived."
	switch {
	case a.creates:
		reason = "The agent was about to write %s anew, which a run had archived."
	case h.call.Moment() == agent.OnPrompt:
		reason = "The user called for %s, which a run had archived."
	}
	header := change.Header{Reason: fmt.Sprintf(reason, a.lead.Name), Session: h.call.Session, Tool: h.call.Tool}
	// Other calls may be under way, and their edits are for their own hooks to check.
	return h.Write(ctx, repo.Manual, func(tx *repo.Tx) error { return transitions.Recall(tx, a.lead, header) })
}

// succeeds reports whether the tool call now finds what it wants.
func (a result) succeeds() bool {
	isBack := a.lead.Fate == history.Archived && a.err == nil && a.lead.Into == ""
	if a.linked != "" && !regular.Exists(a.linked) {
		return false
	}
	return isBack && !a.creates && (a.ask.file == "" || layout.Within(a.ask.file, a.lead.Path))
}

// explain words a result for the model.
func (h *hook) explain(a result) string {
	lead := a.lead
	said := fmt.Sprintf("The skill %q", lead.Name)
	if lead.Into != "" {
		said += fmt.Sprintf(" was merged into the skill %q", path.Base(lead.Into))
	}
	if lead.Into != "" && lead.Fate != history.Merged {
		said += ", which"
	}
	restore := "curator restore " + text.ShellWord(lead.Holder()) + " --dir " + text.ShellWord(h.Dir)
	switch {
	case lead.Fate == history.Merged:
		said += "."
	case lead.Fate == history.PutAway:
		return said + " was put away by the user, and stays away. Do not restore it or write it again." +
			" If the task needs it, tell the user, who can bring it back with: " + restore
	case a.err == nil:
		said += " was archived, and has now been restored."
	case a.file == "":
		return fmt.Sprintf("%s is archived, and stays so: %s. Do not write it again. Tell the user, who can run: %s",
			said, text.Line(a.err.Error()), restore)
	default:
		said += fmt.Sprintf(" is archived, and cannot be restored just now: %s.", text.Line(a.err.Error()))
	}
	if a.creates {
		said += " Do not write a new skill under its name: use the existing one, and edit that if it falls short."
	}
	if a.file == "" {
		return said
	}
	return said + " " + h.howToRead(a.file)
}

func (h *hook) howToRead(file string) string {
	if h.call.Agent().FencesFileTools {
		return "Read its text with this shell command: cat " + text.ShellWord(h.Abs(file))
	}
	return "Read its text from this file: " + text.Line(h.Abs(file))
}

// wayBackBefore returns why a tool call must not run as it is, or "".
func (h *hook) wayBackBefore(ctx context.Context, asks []ask) string {
	// An agent that got this far with a name has a skill by that name, perhaps from another folder.
	hasSkill := h.call.Kind() == agent.LoadsSkill && !h.call.Agent().HooksUnknownSkills
	var reasons []string
	for _, a := range h.wayBack(ctx, asks) {
		if !a.succeeds() && !hasSkill {
			reasons = append(reasons, h.explain(a))
		}
	}
	if len(reasons) > 0 {
		reasons = append(reasons, "This call was not run.")
	}
	return strings.Join(reasons, "\n")
}

// between answers the asks that no tool's hook sees. It sends the model to the file, because an agent
// notices a skill that has come back only after a while, or at its next start.
func (h *hook) between(ctx context.Context) (notices []string) {
	var names []string
	for _, name := range h.call.Asks() {
		if file := h.watch.Recall(watch.Restored, h.restoredKey(name)); file != "" && regular.Exists(h.Abs(file)) {
			notices = append(notices, fmt.Sprintf("The skill %q is back, but not listed yet. %s", name, h.howToRead(file)))
		} else if h.call.Moment() != agent.OnPrompt || !h.agentHas(name) {
			names = append(names, name)
		}
	}
	for _, a := range h.wayBack(ctx, askByName(names, false)) {
		notices = append(notices, h.explain(a))
	}
	return notices
}

// maxArchiveReads tells reading a skill from looking through the archive.
const maxArchiveReads = 3

// afterArchiveRead restores a skill that the call read in the archive. Before the call, that would have moved the file.
func (h *hook) afterArchiveRead(ctx context.Context, reads []string) (notices []string) {
	files := slices.DeleteFunc(h.inLibrary(reads), func(file string) bool { return !layout.IsArchived(file) })
	if len(files) == 0 || len(files) > maxArchiveReads || h.call.Failed {
		return nil
	}
	h.prepare()
	view, err := h.View()
	if err != nil {
		h.warn(err)
		return nil
	}
	var results []result
	for _, lead := range history.NewLeads(view).Away() {
		if lead.Archive != "" && slices.Contains(files, lead.File) {
			results = append(results, result{lead: lead})
		}
	}
	h.warn(view.Close())
	for _, a := range h.settle(ctx, results) {
		notices = append(notices, h.explain(a))
	}
	return notices
}
