//go:build e2e_model

package quality_test

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"strings"
	"testing"
)

// printTable also saves it as table.md. A missed target fails nothing: this is a measurement.
func (s study) printTable(t *testing.T) {
	var out strings.Builder
	fmt.Fprintf(&out, "Model: %s. The labels are model-labelled. Tokens are estimated, as four characters of ASCII "+
		"or one of another script.\n", s.endpoint.model)
	s.readOutcome(t).write(&out)
	check(t, os.WriteFile(filepath.Join(s.dir, "table.md"), []byte(out.String()), 0o644))
	fmt.Print(out.String())
}

func (o outcome) write(w io.Writer) {
	trips, lost, pairs, sets := o.trips(), o.losses(), o.pairsOffered(), o.duplicatesResolved()
	spent := o.cost(trips)
	conflicts, otherConflicts := o.conflictsReported()
	var junkAccepted, goodRefused, reachedWas, reachedIs, served tally
	var misjudged []string
	for _, v := range o.verdicts {
		if v.Junk != "" {
			junkAccepted.add(!v.IsRefused, v.Text)
		} else {
			goodRefused.add(v.IsRefused, v.Text)
		}
		if v.IsRefused == (v.Junk == "") {
			misjudged = append(misjudged, fmt.Sprintf("%s (%s): %s", v.Group, cmp.Or(v.Junk, "good"), v.Text))
		}
	}
	for _, made := range trips {
		reachedWas.add(made.was.isReached, made.Skill)
		reachedIs.add(made.is.isReached, made.Skill)
		if made.is.isReached {
			served.add(made.is.isServed, made.Skill+": "+made.Marks[0])
		}
	}
	indexWas, indexIs := tokens(o.routedWas.Index), tokens(o.routedIs.Index)

	header(w, "Measure", "Result", "Target")
	row(w, "Skills", fmt.Sprintf("%d → %d", len(o.was), len(o.is)), "")
	row(w, "Tokens of the index, after ÷ before",
		fmt.Sprintf("%.2f (%d → %d)", ratio(indexIs, indexWas), indexWas, indexIs), "0.45 or less")
	row(w, "Tokens of every file that a task loads, after ÷ before",
		fmt.Sprintf("%.2f in all, %.2f as a mean of ratios, over %d requests for merged skills",
			ratio(spent.after, spent.before), spent.meanRatio, spent.count), "1.1 or less")
	row(w, "The same, for the dearest source of over 500 tokens",
		fmt.Sprintf("%.2f; %d above 1.5", spent.worst, len(spent.dear)), "1.5 or less")
	row(w, "Requests that need a second hop",
		fmt.Sprintf("%s; %d before", fraction(spent.hopsAfter, spent.count), spent.hopsBefore), "Half at most")
	row(w, "Pairs that belong together and are offered", pairs, "90%")
	row(w, "Sets of near-duplicates resolved", sets, "All")
	row(w, "Known conflicts reported", conflicts, "80%")
	row(w, "Junk descriptions accepted; good ones refused", fmt.Sprintf("%s; %s", junkAccepted, goodRefused), "None")
	row(w, "Blocks unaccounted for, needs lost, stale names",
		fmt.Sprintf("%d, %d, %d", len(lost.blocks), len(lost.needs), len(lost.stale)), "0")
	row(w, "Requests that reach their skill, before; after", fmt.Sprintf("%s; %s", reachedWas, reachedIs), "")
	row(w, "Of those after, with the text that they need", served, "")

	o.writeChanges(w)
	writeTrips(w, trips, lost)
	list(w, "Sources above 1.5", spent.dear)
	list(w, "Requests whose text is gone", served.misses)
	list(w, "Pairs not offered", pairs.misses)
	list(w, "Merges across the labelled groups", o.strays())
	list(w, "Near-duplicates not resolved", sets.misses)
	list(w, "Known conflicts not reported", conflicts.misses)
	list(w, "Other conflicts reported", otherConflicts)
	list(w, "Descriptions misjudged", misjudged)
	list(w, "Blocks unaccounted for", lost.blocks)
	list(w, "Needs lost", lost.needs)
	list(w, "Stale names", lost.stale)
	list(w, "Other mentions of names that are gone", lost.mentioned)
	o.writeCalls(w)
}

func (o outcome) writeChanges(w io.Writer) {
	header(w, "Umbrella", "Kind", "Sources", "Superseded blocks", "Conflicts", "Waited because", "Left because")
	for _, d := range o.decisions {
		var sources []string
		for _, skill := range d.Skills {
			sources = append(sources, path.Base(skill))
		}
		row(w, d.Into, cmp.Or(string(d.Kind), d.Action), strings.Join(sources, ", "),
			len(d.Superseded), len(d.Conflicts), d.Waits, d.Left)
	}
}

func writeTrips(w io.Writer, trips []trip, lost losses) {
	header(w, "Request for", "Loaded before", "Loaded after", "Tokens", "Ratio", "Lines superseded, respelled")
	for _, made := range trips {
		own, change := lost.accounts[made.Skill], ""
		if made.is.isReached {
			change = fmt.Sprintf("%.2f", ratio(made.is.tokens, made.was.tokens))
		}
		row(w, path.Base(made.Skill), made.was, made.is, fmt.Sprintf("%d → %d", made.was.tokens, made.is.tokens),
			change, fmt.Sprintf("%d, %d", own.Superseded, own.Respelled))
	}
}

func (done task) String() string {
	said := strings.Join(append([]string{path.Base(cmp.Or(done.Skill, "none"))}, done.Files...), " + ")
	switch {
	case !done.isReached:
		return said + " (missed)"
	case done.isSought:
		return said + " (had to search)"
	}
	return said
}

func (o outcome) writeCalls(w io.Writer) {
	var refusals []string
	for _, made := range o.run.ToolCalls {
		if made.Error != "" {
			refusals = append(refusals, fmt.Sprintf("%s: %.300s", made.Name, made.Error))
		}
	}
	list(w, "Tool calls that curator refused", refusals)
	list(w, "Notes of the run", o.run.Consolidation.Notes)
	list(w, "Calls", []string{
		"merge: " + describeCalls(o.run.Calls),
		"route-before: " + describeCalls(o.routedWas.Calls),
		"route-after: " + describeCalls(o.routedIs.Calls),
	})
}

func header(w io.Writer, titles ...any) {
	fmt.Fprintln(w)
	row(w, titles...)
	fmt.Fprintln(w, strings.Repeat("|---", len(titles))+"|")
}

func row(w io.Writer, cells ...any) {
	for _, cell := range cells {
		fmt.Fprintf(w, "| %s ", strings.ReplaceAll(oneLine(fmt.Sprint(cell)), "|", `\|`))
	}
	fmt.Fprintln(w, "|")
}

func list(w io.Writer, title string, items []string) {
	if len(items) > 0 {
		fmt.Fprintf(w, "\n%s:\n", title)
	}
	for _, item := range items {
		fmt.Fprintln(w, "-", oneLine(item))
	}
}

func oneLine(s string) string { return strings.Join(strings.Fields(s), " ") }
